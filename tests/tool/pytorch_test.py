"""Holds `dnnshim run` against PyTorch in float64. Arguments: the tool, then problem lists.

`dnnshim check` holds the same lines against our reference, so this is what vouches for that.
It reads the lines by itself, and runs on the device that the environment chooses.
"""

import os
import subprocess
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

try:
    import numpy as np
    import pytorch_layers
    import torch
    import torch.nn.functional as F
except ImportError:
    print("PyTorch is not installed")
    sys.exit(77)

TYPES = {"f32": torch.float32, "f64": torch.float64, "f16": torch.float16, "bf16": torch.bfloat16}
# Relative to the largest value of the tensor.
EMULATOR = os.environ.get("DNNSHIM_TEST_EMULATOR", "").split()
TOLERANCES = {"f32": 2e-5, "f64": 1e-12, "f16": 2e-3, "bf16": 1.6e-2}


# PyTorch's dropout has other masks, so layers_test has the statistics.
WITHOUT_PEER = ("dropout", "roipool fn=mean" if find_spec("torchvision") else "roipool")


class Problem:
    def __init__(self, line):
        self.op, *pairs = line.split()
        self.keys = dict(pair.split("=") for pair in pairs)
        self.type = self.keys.get("type", "f32")
        self.step = self.keys.get("pass", "infer" if self.op == "batchnorm" else "fwd")
        self.generator = torch.Generator().manual_seed(zlib.crc32(line.encode()))
        self.inputs = {}
        self.x = self.tensor("x", self.numbers("x"), 0.25 if self.keys.get("fn") == "sqrt" else -1)
        self.axes = self.x.dim() - 2

    def numbers(self, key):
        return [int(number) for number in self.keys[key].split("x")]

    def per_axis(self, key, default):
        values = self.numbers(key) if key in self.keys else default
        return values * self.axes if len(values) == 1 else values

    def flag(self, key):
        return self.keys.get(key) == "1"

    def real(self, key, default):
        return float(self.keys.get(key, default))

    def tensor(self, name, shape, low=-1.0):
        """Random values that the problem's type holds exactly."""
        values = low + 2 * torch.rand(list(shape), generator=self.generator, dtype=torch.float64)
        self.inputs[name] = values.to(TYPES[self.type]).double().requires_grad_()
        return self.inputs[name]

    def pads(self, reach, stride):
        text = self.keys.get("pad", "0")
        if text == "same":
            sizes = zip(self.x.shape[2:], reach, stride, strict=True)
            totals = [max((-(-n // s) - 1) * s + r - n, 0) for n, r, s in sizes]
            return [(total // 2, total - total // 2) for total in totals]
        pads = [(int(p.split(":")[0]), int(p.split(":")[-1])) for p in text.split("x")]
        return pads * self.axes if len(pads) == 1 else pads


def padded(x, pads, value=0.0):
    return F.pad(x, [pad for pair in reversed(pads) for pad in pair], value=value)


def along_channels(vector, x):
    return vector.reshape([1, -1] + [1] * (x.dim() - 2))


def convolution(p):
    w = p.tensor("w", p.numbers("w"))
    if p.flag("flip"):
        w = w.flip(list(range(2, w.dim())))
    stride, dilation = p.per_axis("stride", [1]), p.per_axis("dilation", [1])
    pads = p.pads([(k - 1) * d + 1 for k, d in zip(w.shape[2:], dilation, strict=True)], stride)
    options = {"stride": stride, "dilation": dilation, "groups": int(p.keys.get("groups", 1))}
    if p.op == "conv":
        return getattr(F, f"conv{p.axes}d")(padded(p.x, pads), w, **options)
    return getattr(F, f"conv_transpose{p.axes}d")(
        p.x,
        w,
        padding=[pad for pad, _ in pads],
        output_padding=p.per_axis("outpad", [0]),
        **options,
    )


def pooling(p):
    window = p.per_axis("window", None)
    stride = p.per_axis("stride", window)
    pads = p.pads(window, stride)
    pool = getattr(F, f"{p.op[:3]}_pool{p.axes}d")
    options = {"kernel_size": window, "stride": stride, "ceil_mode": p.flag("ceil")}
    if p.op == "maxpool":
        options["dilation"] = p.per_axis("dilation", [1])
    else:
        options["count_include_pad"] = p.flag("padcount")
    if all(before == after for before, after in pads):
        return pool(p.x, padding=[pad for pad, _ in pads], **options)
    # PyTorch has no unequal pads, so they are written out.
    if p.op == "maxpool":
        return pool(padded(p.x, pads, -torch.inf), **options)
    real_share = 1 if p.flag("padcount") else pool(padded(torch.ones_like(p.x), pads), **options)
    return pool(padded(p.x, pads), **options) / real_share


def batchnorm(p, outputs):
    per_activation = p.keys.get("mode") == "activation"
    x = p.x.flatten(1) if per_activation else p.x
    shape = p.x.shape[1:] if per_activation else p.x.shape[1:2]
    scale, shift = (p.tensor(name, shape).flatten() for name in ("scale", "shift"))
    fixed = p.step == "infer" or p.flag("frozen")
    names = ["mean", "var"] if fixed else p.keys.get("with", "").split(",")
    if "invstd" in names:
        names, others = [], [axis for axis in range(x.dim()) if axis != 1]
        p.inputs["mean"] = x.mean(others).reshape(shape)
        p.inputs["invstd"] = (x.var(others, unbiased=False) + 1e-5).rsqrt().reshape(shape)
    statistics = [
        p.tensor(name, shape, low=0.25).detach().flatten().clone() for name in names if name
    ]
    y = F.batch_norm(
        x, *(statistics or [None, None]), scale, shift, training=not fixed,
        momentum=float(p.keys.get("momentum", 0.1)), eps=float(p.keys.get("eps", 1e-5)),
    )  # fmt: skip
    if p.step == "train":
        others = [axis for axis in range(x.dim()) if axis != 1]
        outputs["mean"] = x.mean(others).reshape(shape)
        outputs["var"] = x.var(others, unbiased=False).reshape(shape)
        outputs.update((name, s.reshape(shape)) for name, s in zip(names, statistics, strict=False))
    return y.reshape(p.x.shape)


def expected(p):
    """The outputs by name. Leaves in p.inputs the files that the tool reads."""
    outputs = {}
    if p.op == "batchnorm":
        y = batchnorm(p, outputs)
    elif p.op == "bias":
        y = p.x + along_channels(p.tensor("b", p.x.shape[1:2]), p.x)
    elif p.op == "relu":
        y = p.x.relu()
    elif "softmax" in p.op:
        function = F.softmax if p.op == "softmax" else F.log_softmax
        y = function(p.x, int(p.keys.get("axis", min(p.x.dim() - 1, 1))))
    elif hasattr(pytorch_layers, p.op):
        y = getattr(pytorch_layers, p.op)(p, outputs)
    else:
        y = pooling(p) if "pool" in p.op else convolution(p)

    results = {"y": y}
    if p.step not in ("fwd", "infer", "train"):
        sources = ["x", "scale", "shift"] if p.step == "bwd" else [p.step[1:]]
        sources += ["z"] * ("dz" in p.keys.get("with", ""))
        dy = p.tensor("dy", y.shape)
        gradients = torch.autograd.grad(y, [p.inputs[name] for name in sources], dy)
        results = {f"d{name}": g for name, g in zip(sources, gradients, strict=True)}
        linear = "conv" in p.op or p.op == "affinegrid" or (p.op, p.step) == ("gridsample", "dx")
        unread = {"bwd": ["shift"], "db": ["x", "b"]}.get(p.step, sources if linear else [])
        if "softmax" in p.op or p.keys.get("from") == "y":
            unread, p.inputs["y"] = ["x"], y
        for name in unread:
            del p.inputs[name]
    for name, result in results.items():
        result = float(p.keys.get("alpha", 1)) * result
        if "beta" in p.keys:
            result = result + float(p.keys["beta"]) * p.tensor(
                "z" if p.flag("residual") else name, result.shape
            )
        if p.flag("bias"):
            result = result + along_channels(p.tensor("b", result.shape[1:2]), result)
        outputs[name] = result.relu() if p.keys.get("act") == "relu" else result
    return outputs


def disagreement(line):
    problem = Problem(line)
    outputs = expected(problem)
    with tempfile.TemporaryDirectory() as folder:
        for name, values in problem.inputs.items():
            np.save(Path(folder, f"{name}.npy"), values.detach().numpy())
        files = [f"{name}={name}.npy" for name in {*problem.inputs, *outputs}]
        run = subprocess.run(
            [*EMULATOR, TOOL, "run", line, *files], cwd=folder, capture_output=True, text=True
        )
        if run.returncode != 0:
            return f"{line}: {run.stderr}"
        for name, values in outputs.items():
            wanted, got = values.detach().numpy(), np.load(Path(folder, f"{name}.npy"))
            if got.shape != wanted.shape:
                return f"{line}: {name} has shape {got.shape}, not {wanted.shape}"
            error = np.abs(got - wanted).max(initial=0)
            tolerance = (
                TOLERANCES[problem.keys.get(f"{name}.type", problem.type)]
                if name != "indices"
                else 0
            )
            if not error <= tolerance * np.abs(wanted).max(initial=0):
                return f"{line}: {name} is off by {error}"
    return None


if __name__ == "__main__":
    TOOL = Path(sys.argv[1]).resolve()
    torch.set_num_threads(1)
    lines = [
        line.split("#")[0].strip()
        for f in sys.argv[2:]
        for line in Path(f).read_text().splitlines()
        if not line.startswith(WITHOUT_PEER)
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(disagreement, filter(None, lines)))
    failures = [verdict for verdict in verdicts if verdict]
    print(*failures, f"{len(verdicts) - len(failures)} passed, {len(failures)} failed", sep="\n")
    sys.exit(1 if failures or not verdicts else 0)
