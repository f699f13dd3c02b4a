"""A cuDNN, a dialect or the wrappers, called by the names of their parameters."""

import csv
import ctypes as c
import re
from pathlib import Path

import torch

TYPES = {torch.float32: 0, torch.float64: 1, torch.float16: 2, torch.bfloat16: 9}
COLUMNS = {5: "5.1", 6: "6.0", 7: "7.6", 8: "8.9", 9: "9.2"}
with (Path(__file__).resolve().parents[2] / "tables/cudnn/functions.tsv").open() as table:
    FUNCTIONS = list(csv.DictReader(table, delimiter="\t"))


class CallError(Exception):
    def __init__(self, function, status, sentence):
        super().__init__(f"{function} answered {status}: {sentence}")
        self.status, self.sentence = status, sentence


def driver(function, *arguments):
    if result := getattr(c.CDLL("libcuda.so.1"), function)(*arguments):
        raise OSError(f"{function} answered {result}")


class Memory:
    """A copy of a tensor on the device."""

    on_gpu = False

    def __init__(self, values):
        self.host = values.detach().contiguous().clone()
        self.size = self.host.numel() * self.host.element_size()
        self.address = c.c_void_p(self.host.data_ptr())
        if self.on_gpu:
            host, self.address = self.address, c.c_void_p()
            driver("cuMemAlloc_v2", c.byref(self.address), c.c_size_t(max(self.size, 1)))
            driver("cuMemcpyHtoDAsync_v2", self.address, host, c.c_size_t(self.size), None)
            driver("cuCtxSynchronize")

    def __del__(self):
        if self.on_gpu:
            driver("cuMemFree_v2", self.address)

    @classmethod
    def scratch(cls, size):
        """Such as fresh memory may be. Large ones are cuDNN's, which reads none of it."""
        if size < 1 << 20 or not cls.on_gpu:
            return cls(torch.full([size], 255, dtype=torch.uint8))
        made = cls.__new__(cls)
        made.size, made.address = size, c.c_void_p()
        driver("cuMemAlloc_v2", c.byref(made.address), c.c_size_t(size))
        return made

    def read(self):
        if self.on_gpu:
            driver("cuCtxSynchronize")
            host = c.c_void_p(self.host.data_ptr())
            driver("cuMemcpyDtoHAsync_v2", host, self.address, c.c_size_t(self.size), None)
            driver("cuCtxSynchronize")
        return self.host.clone()


class Library:
    """`major` is None for the wrappers, which have cuDNN 8's parameters."""

    def __init__(self, path, major):
        self.file, self.major = c.CDLL(str(path)), major
        self.name = f"dialect {major}" if major else "the wrappers"
        self.prefix = "cudnn" if major else "dnnshim"
        self.signatures = {
            row["name"].removeprefix("cudnn"): [
                re.fullmatch(r"(.*?)(\w+)", p).groups() for p in row["parameters"].split(", ")
            ]
            for row in FUNCTIONS
            if COLUMNS[major or 8] in row["versions"].split(",")
        }
        self.handle = c.c_void_p()
        self.call("Create", handle=c.byref(self.handle))

    def has(self, function):
        return function in self.signatures

    def call(self, function, **given):
        """Takes more arguments than the function has. Those that are missing are null."""
        values = {"handle": self.handle} | {name.lower(): v for name, v in given.items()}
        arguments = [self.argument(t, values.get(n.lower())) for t, n in self.signatures[function]]
        symbol = function if self.major else function.removesuffix("_v6")
        if status := getattr(self.file, self.prefix + symbol)(*arguments):
            raise CallError(function, self.text("GetErrorString", status), self.sentence())

    def ask(self, function, *outputs, kind=c.c_size_t, **given):
        places = {name: kind() for name in outputs}
        self.call(function, **given, **{name: c.byref(place) for name, place in places.items()})
        values = [place.value for place in places.values()]
        return values if len(values) > 1 else values[0]

    def text(self, function, *arguments):
        getattr(self.file, self.prefix + function).restype = c.c_char_p
        return getattr(self.file, self.prefix + function)(*arguments).decode()

    def sentence(self):
        """Dialects before 9 only print theirs."""
        text = c.create_string_buffer(1000)
        if self.has("GetLastErrorString"):
            self.file.cudnnGetLastErrorString(text, c.c_size_t(len(text)))
        return text.value.decode() if self.major else self.text("GetLastError")

    def argument(self, declared, value):
        if isinstance(value, Memory):
            return value.address
        if isinstance(value, list) and "Descriptor" in declared:
            return (c.c_void_p * len(value))(*value)
        if isinstance(value, list):
            return ((c.c_int if self.major else c.c_int64) * len(value))(*value)
        if declared in ("float ", "double "):
            return (c.c_float if declared == "float " else c.c_double)(value)
        return c.c_int64(value or 0) if isinstance(value, int | None) else value

    def create(self, family):
        made = c.c_void_p()
        name = f"Create{family}Descriptor"
        self.call(name, **{self.signatures[name][0][1]: c.byref(made)})
        return made

    def tensor(self, dtype, dims, strides=None):
        made = self.create("Tensor")
        strides = list(strides or torch.empty(dims, device="meta").stride())
        shape = {"nbDims": len(dims), "dimA": list(dims), "strideA": strides}
        self.call("SetTensorNdDescriptor", tensorDesc=made, dataType=TYPES[dtype], **shape)
        return made

    def filter(self, dtype, count):
        made = self.create("Filter")
        shape = {"nbDims": 3, "filterDimA": [count, 1, 1]}
        self.call("SetFilterNdDescriptor", filterDesc=made, dataType=TYPES[dtype], **shape)
        return made

    def dims(self, family, descriptor):
        dims, rank = ((c.c_int if self.major else c.c_int64) * 8)(), c.c_int()
        spare = {name: (c.c_int64 * 8)() for name in ("dataType", "format", "strideA")}
        given = {f"{family}Desc": descriptor, "dimA": dims, "filterDimA": dims, **spare}
        self.call(f"Get{family}NdDescriptor", nbDimsRequested=8, nbDims=c.byref(rank), **given)
        return dims[: rank.value]
