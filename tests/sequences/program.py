"""A program that runs a network, in any of cuDNN's forms."""

import ctypes as c

import torch
from library import TYPES, Memory
from networks import BOTH_BIASES, PACKED

# "mixed" is TensorFlow's: the _v8 setter, and then the old calls.
FORMS = {
    5: ["steps"],
    6: ["steps"],
    7: ["steps", "ex"],
    8: ["steps", "ex", "v8", "mixed"],
    9: ["v8"],
    None: ["steps", "ex", "v8", "mixed"],
}
OUTPUTS = {"y": "dy", "hy": "hx", "cy": "cx", "dx": "x", "dhx": "hx", "dcx": "cx"}
UNWRITTEN = 99


class Program:
    """Holds every argument under each name that a call has for it."""

    def __init__(self, library, form, network, inputs, dropout=None):
        self.library, self.form, self.network = library, form, network
        self.memory = {name: Memory(values) for name, values in inputs.items()}
        for name, like in OUTPUTS.items():
            self.memory[name] = Memory(torch.full_like(inputs[like], UNWRITTEN))
        self.given = {k: v for k, v in self.memory.items() if k not in network.absent}
        self.given |= {"weightSpace": self.memory["w"], "dweightSpace": self.memory["dw"]}
        self.given["weightSpaceSize"] = self.memory["w"].size
        self.given["dropoutDesc"] = dropout or library.create("Dropout")
        self.set_network()
        self.describe()
        self.make_spaces()

    def call(self, function, **changed):
        self.library.call(function, **(self.given | changed))

    def ask(self, function, *outputs, **changed):
        given = {k: v for k, v in (self.given | changed).items() if k not in outputs}
        return self.library.ask(function, *outputs, **given)

    def set_network(self):
        n, old = self.network, self.form in ("steps", "ex")
        sums = TYPES[n.dtype] if n.dtype == torch.float64 else 0
        self.given |= {"rnnDesc": self.library.create("RNN"), "algo": n.algorithm}
        self.given |= {"mode": n.cell, "cellMode": n.cell, "biasMode": n.bias}
        self.given |= {"direction": n.directions - 1, "dirMode": n.directions - 1}
        self.given |= {"inputMode": n.skips_input, "dataType": TYPES[n.dtype], "mathPrec": sums}
        self.given |= {"inputSize": n.input, "hiddenSize": n.hidden, "numLayers": n.layers}
        self.given |= {"projSize": n.output, "recProjSize": n.output, "clipMode": 1}
        self.given |= {"auxFlags": n.layout != PACKED, "paddingMode": 1, "mathType": n.math}
        setter = "_v8" if not old else "_v6" if self.library.has("SetRNNDescriptor_v6") else ""
        self.call(f"SetRNNDescriptor{setter}")
        for function, wanted in {
            "SetRNNMatrixMathType": n.math,
            "SetRNNProjectionLayers": n.projection,
            "SetRNNBiasMode": n.bias != BOTH_BIASES,
            "SetRNNPaddingMode": n.layout != PACKED,
        }.items():
            if old and wanted:
                self.call(function, mType=n.math)
        if n.clip:
            clip = "RNNSetClip_v8" if self.form == "v8" else "RNNSetClip"
            self.call(clip, lclip=n.clip[0], rclip=n.clip[1])

    def steps(self, width, batches=None):
        n = self.network
        batches = batches or [sum(length > t for length in n.lengths) for t in range(n.steps)]
        # PyTorch's have rank 5.
        ones = [1] * (1 + 2 * (n.hidden % 2))
        return [self.library.tensor(n.dtype, [batch, width, *ones]) for batch in batches]

    def sequences(self, width, lengths=None):
        n, made = self.network, self.library.create("RNNData")
        fill = torch.tensor([n.fill], dtype=n.dtype)
        self.call(
            "SetRNNDataDescriptor",
            rnnDataDesc=made,
            layout=n.layout,
            maxSeqLength=n.steps,
            batchSize=len(n.lengths),
            vectorSize=width,
            seqLengthArray=lengths or n.lengths,
            paddingFill=fill.data_ptr() if n.fill else None,
        )
        return made

    def describe(self):
        n = self.network
        describe = self.steps if self.form in ("steps", "mixed") else self.sequences
        x, y = describe(n.input), describe(n.output * n.directions)
        w = self.library.filter(n.dtype, self.memory["w"].host.numel())
        self.given |= {"xDesc": x, "dxDesc": x, "yDesc": y, "dyDesc": y, "wDesc": w, "dwDesc": w}
        self.given["seqLength"] = n.steps
        for state in "hc":
            made = self.library.tensor(n.dtype, self.memory[f"{state}x"].host.shape)
            names = [state, f"{state}x", f"{state}y", f"d{state}x", f"d{state}y"]
            self.given |= {f"{name}Desc": made for name in names if name not in n.absent}
        if self.form == "ex":
            del self.given["cDesc"]  # there it is attention's

    def make_spaces(self):
        n = self.network
        if self.form == "v8":
            sizes = self.ask("GetRNNTempSpaceSizes", "workSpaceSize", "reserveSpaceSize", fwdMode=1)
        else:
            # As MXNet does, a program with the Ex calls asks once, for full sequences.
            x = self.steps(n.input, [len(n.lengths)] * n.steps if self.form == "ex" else None)
            queries = ("GetRNNWorkspaceSize", "GetRNNTrainingReserveSize")
            sizes = [self.ask(query, "sizeInBytes", xDesc=x) for query in queries]
        for name, size in zip(("workSpace", "reserveSpace"), sizes, strict=True):
            self.given |= {
                name: Memory.scratch(size),
                f"{name}Size": size,
                f"{name}SizeInBytes": size,
            }

    def run(self, which, **changed):
        """ "ForwardInference", "ForwardTraining", "BackwardData" or "BackwardWeights"."""
        if self.form == "v8" and which.startswith("Forward"):
            self.call("RNNForward", fwdMode=which == "ForwardTraining", **changed)
        else:
            self.call(f"RNN{which}{ {'v8': '_v8', 'ex': 'Ex'}.get(self.form, '') }", **changed)

    def train(self):
        for which in ("ForwardTraining", "BackwardData", "BackwardWeights"):
            self.run(which)

    def results(self):
        return {name: self.memory[name].read() for name in [*OUTPUTS, "dw"]}

    def layout(self):
        """The weights' size, and each part's offset and extents by its pseudo-layer and number."""
        n, library, found = self.network, self.library, {}
        x, base = self.steps(n.input)[0], self.memory["w"].address.value
        for layer in range(n.layers * n.directions):
            for number in range(2 * n.gates + (n.projection > 0)):
                for kind in ("Matrix", "Bias") if number < 8 else ("Matrix",):
                    at, made = (
                        c.c_void_p(),
                        library.create("Tensor" if self.form == "v8" else "Filter"),
                    )
                    which = {"pseudoLayer": layer, "linLayerID": number, "xDesc": x}
                    if self.form == "v8":
                        own = {
                            f"{kind[0].lower()}Desc": made,
                            f"{kind[0].lower()}Addr": c.byref(at),
                        }
                        self.call("GetRNNWeightParams", **which, **own)
                    else:
                        name = "linLayerMat" if kind == "Matrix" else "linLayerBias"
                        own = {f"{name}Desc": made, name: c.byref(at)}
                        self.call(f"GetRNNLinLayer{kind}Params", **which, **own)
                    if at.value:
                        family = "Tensor" if self.form == "v8" else "Filter"
                        found[layer, number, kind] = at.value - base, library.dims(family, made)
        if self.form == "v8":
            return self.ask("GetRNNWeightSpaceSize", "weightSpaceSize"), found
        return self.ask("GetRNNParamsSize", "sizeInBytes", xDesc=x), found
