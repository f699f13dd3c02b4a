"""CTC loss beside PyTorch, through the wrappers and every dialect. See places.py."""

import ctypes as c
import random

import places  # first, since it skips without PyTorch
import torch
from library import TYPES, CallError, Memory
from networks import error

UNWRITTEN = 99


class Batch:
    def __init__(self, seed, dtype=torch.float32, shortest=1):
        dice = random.Random(seed)
        steps, batch, classes = dice.randint(2, 9), dice.randint(1, 4), dice.randint(2, 6)
        self.labels = [
            [dice.randrange(1, classes) for _ in range(dice.randint(shortest, 4))]
            for _ in range(batch)
        ]
        self.lengths = [dice.choice([steps, dice.randint(1, steps)]) for _ in range(batch)]
        torch.manual_seed(seed)
        self.activations, self.batch_first = (
            torch.randn(steps, batch, classes).to(dtype),
            seed % 3 == 0,
        )

    def reference(self):
        """The costs, and their gradients by the activations and by the probabilities."""
        x = self.activations.double().clone().requires_grad_()
        flat = torch.tensor(sum(self.labels, []), dtype=torch.long)
        sizes = [len(label) for label in self.labels]
        costs = torch.nn.functional.ctc_loss(
            x.log_softmax(2), flat, self.lengths, sizes, reduction="none", zero_infinity=True
        )
        costs.sum().backward()
        p = x.data.softmax(2)
        counts = (torch.arange(len(p))[:, None] < torch.tensor(self.lengths)) & (costs.data > 0)
        return costs.data, x.grad, (x.grad - p) / p * counts[..., None]

    def run(self, library, softmax, on_device=False, loss=None, **changed):
        x = self.activations if softmax else self.activations.softmax(2)
        x = x.transpose(0, 1).contiguous() if self.batch_first else x
        view = (lambda t: t.transpose(0, 1)) if self.batch_first else (lambda t: t)
        described = library.tensor(x.dtype, view(x).shape, view(x).stride())
        self.costs = Memory(torch.full([len(self.labels)], UNWRITTEN, dtype=x.dtype))
        self.gradients = Memory(torch.full_like(x, UNWRITTEN))
        given = {"ctcLossDesc": loss or library.create("CTCLoss"), "compType": TYPES[x.dtype]}
        given |= {"probsDesc": described, "gradientsDesc": described, "normMode": softmax}
        given |= {"probs": Memory(x), "costs": self.costs, "gradients": self.gradients}
        sizes = [len(label) for label in self.labels]
        arrays = {
            "labels": sum(self.labels, []),
            "labelLengths": sizes,
            "inputLengths": self.lengths,
        }
        for name, values in (arrays | changed).items():
            is_copied = on_device and name in arrays
            given[name] = given[f"host{name}"] = (
                Memory(torch.tensor(values).int()) if is_copied else values
            )
        suffix = "_v8" * on_device
        library.call(f"SetCTCLossDescriptor{suffix or 'Ex' * softmax}", maxLabelLength=4, **given)
        size = library.ask(f"GetCTCLossWorkspaceSize{suffix}", "sizeInBytes", **given)
        space = {"workspace": Memory.scratch(size), "workSpaceSizeInBytes": size}
        library.call(f"CTCLoss{suffix}", **(space | given))
        return self.costs.read(), view(self.gradients.read())


class Ctc(places.Placed):
    def setUp(self):
        if self.level < (7,):
            with self.assertRaisesRegex(CallError, "NOT_SUPPORTED.* needs cuDNN 7.0"):
                Batch(0).run(self.library(None), True)
            self.skipTest("it is refused")

    def assert_close(self, actual, wanted):
        self.assertLess(error(actual, wanted), 1e-4 if actual.dtype == torch.float32 else 1e-10)

    def test_the_wrappers_give_the_derivative_of_what_they_were_given(self):
        dtypes = self.dtypes(half=False)[: 1 + (self.level >= (8, 9))]
        for seed in range(60):
            softmax, on_device = seed % 2 == 0 or self.level < (7, 6), seed % 4 >= 2
            batch = Batch(seed, dtypes[seed % 5 % len(dtypes)], int(on_device or not softmax))
            costs, by_activations, by_probabilities = batch.reference()
            with self.subTest(seed=seed, labels=batch.labels, lengths=batch.lengths):
                actual = batch.run(
                    self.library(None), softmax, on_device, algo=seed // 4 % 2, gradMode=1
                )
                self.assert_close(actual[0], costs)
                self.assert_close(actual[1], by_activations if softmax else by_probabilities)

    def test_dialects_have_cudnns_meaning(self):
        for seed in range(48):
            major, softmax = 7 + seed % 3, seed % 2 == 0 or self.level < (7, 6)
            batch = Batch(seed)
            costs, by_activations, by_probabilities = batch.reference()
            with self.subTest(seed=seed):
                actual = batch.run(self.library(major), softmax, major > 7 and seed % 4 >= 2)
                self.assert_close(actual[0], costs)
                # cuDNN leaves steps past the end, and gives an unused class its probability.
                gradient = actual[1] * (actual[1] != UNWRITTEN)
                self.assert_close(
                    gradient if softmax else gradient.clamp(max=0),
                    by_activations if softmax else by_probabilities,
                )

    def test_a_program_for_7_0_gets_the_gradient_of_the_activations(self):
        library, loss = self.library(7), c.c_void_p()
        self.assertEqual(library.file.dnnshim7_early_cudnnCreateCTCLossDescriptor(c.byref(loss)), 0)
        for batch in map(Batch, range(12)):
            costs, gradient = batch.run(library, False, loss=loss)
            self.assert_close(costs, batch.reference()[0])
            self.assert_close(gradient * (gradient != UNWRITTEN), batch.reference()[1])

    def test_costs_alone(self):
        batch = Batch(1)
        costs, gradient = batch.run(self.library(None), True, gradients=None, gradientsDesc=None)
        self.assert_close(costs, batch.reference()[0])
        self.assertTrue((gradient == UNWRITTEN).all())

    def test_a_dialect_can_skip_a_label_that_does_not_fit(self):
        if self.level < (7, 6):
            self.skipTest("cuDNN 7.6 brought the mode")
        batch = Batch(1)
        batch.labels[0], batch.lengths[0] = [1, 1], 2
        costs, gradient = batch.run(self.library(8), True, gradMode=1)
        self.assertTrue(costs[0] == 0 and (gradient[:, 0] == UNWRITTEN).all())

    def test_a_dialect_takes_the_odd_labels_that_cudnn_does(self):
        batch = Batch(1)
        batch.labels, batch.lengths = [[0], [77, 78]], [2, 1]
        batch.activations = torch.zeros(2, 2, 3)
        costs = batch.run(self.library(7), True)[0]
        self.assertTrue(costs[0] > 0 and costs[1] == 0)

    def test_mistakes_are_named_and_write_nothing(self):
        batch, library = Batch(1), self.library(None)
        count, other = len(batch.labels), library.tensor(torch.float32, [1, 1, 9])
        for sentence, changed in {
            r"labels\[0\] is 0": {"labels": [0] * 16},
            r"labels\[0\] is 4294967297": {"labels": [2**32 + 1] * 16},
            r"inputLengths\[0\] is 10": {"inputLengths": [10] * count},
            r"labelLengths\[0\] is -1": {"labelLengths": [-1] * count},
            "gradientsDesc is 1x1x9": {"gradientsDesc": other},
            "workspace has 1 bytes": {"workSpaceSizeInBytes": 1},
            "probs is null": {"probs": None},
        }.items():
            with self.assertRaisesRegex(CallError, f"BAD_PARAM: \\w+: {sentence}"):
                batch.run(library, True, **changed)
            self.assertTrue((batch.costs.read() == UNWRITTEN).all())
            self.assertTrue((batch.gradients.read() == UNWRITTEN).all())


if __name__ == "__main__":
    places.main()
