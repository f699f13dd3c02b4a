"""For pytorch_test: the y of each op in layers.txt. A function may add to the other outputs."""

import torch
import torch.nn.functional as F


def activation(p, outputs):
    return {
        "sigmoid": torch.sigmoid,
        "relu": F.relu,
        "tanh": torch.tanh,
        "clipped": lambda x: F.hardtanh(x, 0, p.real("coef", 6)),
        "elu": lambda x: F.elu(x, p.real("coef", 1)),
        "identity": torch.clone,
        "silu": lambda x: F.silu(p.real("coef", 1) * x) / p.real("coef", 1),
        "leaky": lambda x: F.leaky_relu(x, p.real("coef", 0.01)),
        "gelu": F.gelu,
    }[p.keys["fn"]](p.x)


def constants(p):
    return p.real("scale", 1e-4), p.real("power", 0.75), p.real("k", 1)


def lrn(p, outputs):
    mirrored = [1] * p.flag("flip")
    y = F.local_response_norm(p.x.flip(mirrored), p.numbers("window")[0], *constants(p))
    return y.flip(mirrored)


def divnorm(p, outputs):
    """PyTorch has no equal, so this is the formula."""
    window, (scale, power, k) = p.per_axis("window", None), constants(p)
    ends = [(n // 2, (n - 1) // 2)[:: -1 if p.flag("flip") else 1] for n in reversed(window)]
    pool = getattr(F, f"avg_pool{p.axes}d")
    squares, values, ones = (pool(F.pad(p.x**n, sum(ends, ())), window, 1) for n in (2, 1, 0))
    means = p.tensor("z", p.x.shape) if "with" in p.keys else 0
    return p.x * (k + scale * (squares - 2 * means * values + means**2 * ones)) ** -power


def affinegrid(p, outputs):
    return F.affine_grid(p.x, p.numbers("out"), p.flag("corners")).permute(0, 3, 1, 2)


def gridsample(p, outputs):
    grid = p.tensor("w", p.numbers("w"), -0.75).permute(0, 2, 3, 1)
    return F.grid_sample(p.x, grid, align_corners=p.flag("corners"))


def roipool(p, outputs):
    from torchvision.ops import roi_pool

    count, _, *size = p.numbers("out")
    regions = p.tensor("w", [count, 5], 0).detach()
    # Where a tile ends depends on the type that it is worked out in.
    kind = torch.float64 if p.type == "f64" else torch.float32
    return roi_pool(p.x.to(kind), regions.to(kind), size, p.real("scale", 1)).double()


def fill(p, outputs):
    return torch.ones_like(p.inputs.pop("x"))


def elementwise(p, outputs):
    x = p.real("xgain", 1) * p.x
    if "z" not in p.keys:
        return x.sqrt() if p.keys["fn"] == "sqrt" else 1 - x
    functions = {"add": torch.add, "mul": torch.mul, "min": torch.minimum, "max": torch.maximum}
    return functions[p.keys["fn"]](x, p.real("zgain", 1) * p.tensor("z", p.numbers("z")))


def reduce(p, outputs):
    shape, name = p.numbers("out"), p.keys["fn"]
    axes = [axis for axis, extent in enumerate(shape) if extent != p.x.shape[axis]]
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    rows = p.x.permute(kept + axes).unsqueeze(-1).flatten(len(kept))
    if name in ("min", "max", "amax"):
        y, indices = (
            rows.min(-1) if name == "min" else (rows.abs() if name == "amax" else rows).max(-1)
        )
        if "with" in p.keys:
            outputs["indices"] = indices.reshape(shape)
    elif "norm" in name:
        y = torch.linalg.vector_norm(rows, int(name[-1]), -1)
    else:
        y = getattr(rows, name.removesuffix("_nonzero"))(-1)
    return y.reshape(shape)
