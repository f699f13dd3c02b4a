"""Where the tests run. Each place has a process of its own, since a process keeps one cuDNN."""

import ctypes as c
import importlib.util
import os
import sys
import unittest
from pathlib import Path

if os.environ.get("DNNSHIM_TEST_EMULATOR") or not importlib.util.find_spec("torch"):
    print("this needs PyTorch, and a native build")
    sys.exit(77)

import torch
from library import Library, Memory, driver

BUILD = Path(sys.argv[1]).resolve()
STANDINS = ["4.0", "5.1", "6.0", "7.0", "7.6", "8.0", "8.9", "9.2"]
# Each with a GPU. On later ones, 8.0.5's cuBLAS asks the driver for a table that ours lacks.
REAL = {"7.6.5": 70, "8.0.5": 61, "8.1.0": 75}


class Placed(unittest.TestCase):
    place = "cpu"  # or "gpu", or a release of a stand-in or a real cuDNN
    level = (99,)
    libraries = ()

    def dtypes(self, half=True):
        halves = [torch.float16, *[torch.bfloat16] * (self.level >= (9,))] * half
        return [torch.float32, torch.float64, *halves]

    def library(self, major):
        return next(library for library in self.libraries if library.major == major)


def real_folder(release):
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dnnshim"
    return Path(os.environ.get("DNNSHIM_CACHE") or usual) / "cudnn" / release / "lib"


def enter(place):
    """False if this machine does not have it."""
    os.environ |= {"DNNSHIM_DEVICE": "cpu" if place == "cpu" else "cuda", "DNNSHIM_QUIET": "1"}
    if place in REAL and not real_folder(place).is_dir():
        return False
    if place not in ("cpu", "gpu"):
        is_real = place in REAL
        folder = BUILD / "standin" / ("launching-driver" if is_real else "driver")
        for file in [folder / "libcuda.so.1", *folder.glob("libcublas*")]:
            c.CDLL(str(file))
        os.environ["DNNSHIM_CUDNN"] = str(
            real_folder(place) if is_real else BUILD / "standin" / place
        )
        Placed.level = tuple(map(int, place.split(".")))
        driver("standinDriverBecome", 12040, REAL.get(place, 50 if Placed.level < (9,) else 80))
        driver("standinDriverLeaveFree", c.c_size_t(1 << 40))
    if place != "cpu":
        context = c.c_void_p()
        try:
            driver("cuInit", 0)
        except OSError:
            return False
        driver("cuDevicePrimaryCtxRetain", c.byref(context), 0)
        driver("cuCtxSetCurrent", context)
    Placed.place, Memory.on_gpu = place, place != "cpu"
    Placed.libraries = [Library(BUILD / "lib/libdnnshim.so", None)]
    Placed.libraries += [
        Library(BUILD / f"dnnshim/cudnn-{m}/lib64/libcudnn.so", m) for m in range(5, 10)
    ]
    if place == "gpu":
        info = (c.c_int * 6)()
        Placed.libraries[0].file.dnnshimGetDeviceInfo(Placed.libraries[0].handle, info)
        Placed.level = (info[1] // 10000, info[1] // 100 % 100)
    return True


def run_here(place):
    if not enter(place):
        return 77
    print(f"on {place}", file=sys.stderr)
    passed = unittest.main(argv=sys.argv[:1], exit=False).result.wasSuccessful()
    faults = c.create_string_buffer(2000)
    if place in STANDINS:
        driver("standinDriverTakeFaults", faults, c.c_size_t(len(faults)))
    print(faults.value.decode(), end="")
    return 0 if passed and not faults.value else 1


def main():
    """Arguments: the build folder, and "host", "real" or one place."""
    torch.set_num_threads(1)
    statuses = set()
    for place in {"host": ["cpu", *STANDINS], "real": REAL}.get(sys.argv[2], [sys.argv[2]]):
        if os.fork() == 0:
            sys.exit(run_here(place))
        statuses.add(os.waitstatus_to_exitcode(os.wait()[1]))
    sys.exit(1 if statuses - {0, 77} else max(statuses))
