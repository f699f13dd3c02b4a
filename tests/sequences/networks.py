"""Seeded random recurrent networks, and what PyTorch computes for them in float64."""

from dataclasses import dataclass, field

import torch

RELU, TANH, LSTM, GRU = range(4)
NO_BIAS, INPUT_BIAS, BOTH_BIASES, RECURRENT_BIAS = range(4)
TIME_MAJOR, PACKED, BATCH_MAJOR = range(3)
# Of the largest value in a tensor, or of 1.
TOLERANCES = {torch.float64: 1e-11, torch.float32: 2e-5, torch.float16: 1e-2, torch.bfloat16: 8e-2}


@dataclass
class Network:
    cell: int = LSTM
    dtype: torch.dtype = torch.float32
    input: int = 3
    hidden: int = 4
    projection: int = 0
    layers: int = 2
    directions: int = 1
    skips_input: bool = False
    bias: int = BOTH_BIASES
    clip: tuple = ()
    algorithm: int = 0
    math: int = 0
    layout: int = PACKED
    lengths: list = field(default_factory=lambda: [3, 2])
    extra_steps: int = 0
    fill: float = 0
    absent: tuple = ()  # the states that are null

    @property
    def output(self):
        return self.projection or self.hidden

    @property
    def steps(self):
        return max(self.lengths) + self.extra_steps

    @property
    def gates(self):
        return (1, 1, 4, 3)[self.cell]

    def rows(self, sample):
        """Where a sequence's steps are in x and y."""
        batch, steps = len(self.lengths), range(self.lengths[sample])
        if self.layout == PACKED:
            return [sum(min(t, n) for n in self.lengths) + sample for t in steps]
        return [
            t * batch + sample if self.layout == TIME_MAJOR else sample * self.steps + t
            for t in steps
        ]

    def parts(self):
        """PyTorch's name, the pseudo-layer and the shape of each part of the weights, in order."""
        rows, matrices, biases = self.gates * self.hidden, [], []
        for i in range(self.layers * self.directions):
            layer, reverse = divmod(i, self.directions)
            end = f"l{layer}{'_reverse' * reverse}"
            width = self.output * self.directions if layer else self.input
            matrices += [(f"weight_ih_{end}", i, (rows, width))] * (
                layer > 0 or not self.skips_input
            )
            matrices += [(f"weight_hh_{end}", i, (rows, self.output))]
            matrices += [(f"weight_hr_{end}", i, (self.output, self.hidden))] * (
                self.projection > 0
            )
            biases += [(f"bias_ih_{end}", i, (rows,))] * (self.bias in (INPUT_BIAS, BOTH_BIASES))
            biases += [(f"bias_hh_{end}", i, (rows,))] * (self.bias >= BOTH_BIASES)
        return matrices + biases

    def inputs(self, seed=0):
        batch, states = len(self.lengths), self.layers * self.directions
        rows = sum(self.lengths) if self.layout == PACKED else batch * self.steps
        h, c = (states, batch, self.output), (states, batch, self.hidden)
        count = sum(torch.Size(shape).numel() for _, _, shape in self.parts())
        shapes = {"x": (rows, self.input), "dy": (rows, self.output * self.directions)}
        shapes |= {"w": (count,), "dw": (count,), "hx": h, "dhy": h, "cx": c, "dcy": c}
        dice = torch.Generator().manual_seed(seed)
        drawn = {
            n: torch.rand(s, generator=dice, dtype=torch.float64) * 2 - 1 for n, s in shapes.items()
        }
        drawn["w"] *= 1.5 / self.hidden**0.5
        return {n: (values * (n not in self.absent)).to(self.dtype) for n, values in drawn.items()}


def draw(dice, level, dtypes, by_steps):
    """One that a cuDNN of this level, such as (7, 6), can run."""
    n = Network(cell=dice.choice([RELU, TANH, LSTM, LSTM, GRU]), dtype=dice.choice(dtypes))
    n.hidden, n.layers, n.directions = dice.randint(1, 8), dice.randint(1, 3), dice.randint(1, 2)
    n.skips_input = dice.random() < 0.2
    n.input = n.hidden if n.skips_input else dice.randint(1, 6)
    n.absent = tuple(s for s in "hx cx hy cy dhx dcx dhy dcy".split() if dice.random() < 0.2)
    n.algorithm = dice.choice([0, 0, 1, 2]) if level >= (6,) else 0
    steps, ragged = dice.randint(1, 4), dice.random() < 0.6
    n.lengths = [dice.randint(1, steps) if ragged else steps for _ in range(dice.randint(1, 4))]
    if level >= (7, 6):
        n.bias = dice.choice([BOTH_BIASES, dice.randrange(4)])
        n.layout = PACKED if by_steps else dice.randrange(3)
        n.projection = dice.randrange(n.hidden) if n.cell == LSTM and dice.random() < 0.5 else 0
        n.clip = (-0.5, 0.75) if n.cell == LSTM and dice.random() < 0.4 else ()
    if n.layout == PACKED:
        n.lengths.sort(reverse=True)
    else:
        n.extra_steps, n.fill = dice.randint(0, 1), dice.choice([0, 7])
        n.lengths += [0] * (level >= (8,) and dice.random() < 0.3)
    return n


def module_of(n, weights):
    kinds = (torch.nn.RNN, torch.nn.RNN, torch.nn.LSTM, torch.nn.GRU)
    options = {RELU: {"nonlinearity": "relu"}, LSTM: {"proj_size": n.projection}}.get(n.cell, {})
    module = kinds[n.cell](n.input, n.hidden, n.layers, bidirectional=n.directions == 2, **options)
    module.double()
    for name, parameter in module.named_parameters():
        parameter.data.zero_()
        if n.skips_input and name.startswith("weight_ih_l0"):
            parameter.data += torch.eye(n.hidden).repeat(n.gates, 1)
    sizes = [torch.Size(shape).numel() for _, _, shape in n.parts()]
    for (name, _, shape), values in zip(n.parts(), weights.split(sizes), strict=True):
        getattr(module, name).data.copy_(values.view(shape))
    return module


def clipped_lstm(n, module, x, states):
    """PyTorch's modules cannot clip. cuDNN does it wherever c is read."""
    last = []
    for layer in range(n.layers):
        outputs = []
        for reverse in range(n.directions):
            i = layer * n.directions + reverse
            w_ih, w_hh, b_ih, b_hh, *projection = module.all_weights[i]
            h, c, steps = states[0][i], states[1][i], []
            for row in x.flip(0) if reverse else x:
                enter, forget, cell, leave = (w_ih @ row + b_ih + w_hh @ h + b_hh).chunk(4)
                c = forget.sigmoid() * c.clamp(*n.clip) + enter.sigmoid() * cell.tanh()
                h = leave.sigmoid() * c.clamp(*n.clip).tanh()
                h = projection[0] @ h if projection else h
                steps.append(h)
            outputs.append(torch.stack(steps[::-1] if reverse else steps))
            last.append((h, c))
        x = torch.cat(outputs, 1)
    return x, [torch.stack(state) for state in zip(*last, strict=True)]


def reference(n, inputs):
    given = {name: values.double().clone().requires_grad_() for name, values in inputs.items()}
    module, loss = module_of(n, given["w"].data), 0
    shapes = {"y": "dy", "hy": "hx", "cy": "cx", "dx": "x", "dhx": "hx", "dcx": "cx"}
    out = {name: torch.full_like(given[like], n.fill) for name, like in shapes.items()}
    samples = [i for i, length in enumerate(n.lengths) if length > 0]
    for i in samples:
        x, states = given["x"][n.rows(i)], (given["hx"][:, i], given["cx"][:, i])
        if n.cell == LSTM:
            y, last = clipped_lstm(n, module, x, states) if n.clip else module(x, states)
        else:
            y, *last = module(x, states[0])
        out["y"][n.rows(i)] = y.data
        loss += (y * given["dy"][n.rows(i)]).sum()
        for name, state in zip(("hy", "cy"), last, strict=False):
            out[name][:, i] = state.data
            loss += (state * given[f"d{name}"][:, i]).sum()
    loss.backward()
    rows = [row for i in samples for row in n.rows(i)]
    out["dx"][rows] = given["x"].grad[rows]
    for name in ("hx", "cx") if n.cell == LSTM else ("hx",):
        out[f"d{name}"][:, samples] = given[name].grad[:, samples]
    gradients = [getattr(module, name).grad.flatten() for name, _, _ in n.parts()]
    out["dw"] = given["dw"].data + torch.cat(gradients)
    unused = n.absent + (("cy", "dcx") if n.cell != LSTM else ())
    return {name: values for name, values in out.items() if name not in unused}


def error(actual, wanted):
    return float((actual.double() - wanted).abs().max() / wanted.abs().max().clamp(min=1))


def is_near_a_kink(n, inputs, wanted):
    """Whether rounding to a half type could flip a ReLU or a clip, and with it a gradient."""
    if TOLERANCES[n.dtype] < 1e-3 or (n.cell != RELU and not n.clip):
        return False
    for seed in range(6):
        noise, step = n.inputs(seed + 1), 4 * torch.finfo(n.dtype).eps
        moved = reference(n, {k: v.double() + step * noise[k].double() for k, v in inputs.items()})
        if any(error(moved[name], wanted[name]) > 2 * TOLERANCES[n.dtype] for name in wanted):
            return True
    return False
