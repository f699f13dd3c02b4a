"""Real cuDNN 7.6 to 8.1 on the stand-in driver, where kernels launch and compute nothing."""

import ctypes as c
import random

import places  # first, since it skips without PyTorch
import torch
from ctc_test import Batch
from library import CallError, Library, Memory, driver
from networks import TIME_MAJOR, Network, draw
from program import FORMS, Program


def launches():
    text = c.c_char_p()
    driver("standinDriverTakeLaunches", c.byref(text))
    return text.value.decode().split()


class RealRelease(places.Placed):
    def test_it_accepts_every_pass(self):
        dice = random.Random(self.place)
        ways = [(library, form) for library in self.libraries for form in FORMS[library.major]]
        for library, form in ways * 12:
            level = min(self.level, (library.major or 9, 9))
            n = draw(dice, level, self.dtypes(), form in ("steps", "mixed"))
            with self.subTest(library=library.name, form=form, network=n):
                dropout = library.create("Dropout")
                states = Memory.scratch(library.ask("DropoutGetStatesSize", "sizeInBytes"))
                given = {"dropoutDesc": dropout, "states": states, "stateSizeInBytes": states.size}
                library.call("SetDropoutDescriptor", dropout=0 if n.extra_steps else 0.5, **given)
                program = Program(library, form, n, n.inputs(), dropout)
                launches()
                for which in (
                    "ForwardInference",
                    "ForwardTraining",
                    "BackwardData",
                    "BackwardWeights",
                ):
                    program.run(which)
                    # With no bias and no state, one step leaves the last pass nothing to do.
                    self.assertTrue(
                        launches() or (which == "BackwardWeights" and n.skips_input), which
                    )

    def test_a_refusal_of_dropout_says_what_would_work(self):
        if self.level < (8,):
            self.skipTest("this release takes it")
        library, n = self.library(None), Network(layout=TIME_MAJOR, extra_steps=1)
        dropout = library.create("Dropout")
        library.call("SetDropoutDescriptor", dropoutDesc=dropout, dropout=0.5)
        with self.assertRaisesRegex(CallError, "give maxSeqLength the longest length, 3"):
            Program(library, "v8", n, n.inputs(), dropout)

    def test_it_lays_the_weights_out_as_we_do(self):
        major = self.level[0]
        real = Library(places.real_folder(self.place) / f"libcudnn.so.{major}", major)
        dice = random.Random(2)
        for _ in range(60):
            n = draw(dice, self.level, self.dtypes(), True)
            n.algorithm = 0
            theirs, ours = (
                Program(one, "steps", n, n.inputs()) for one in (real, self.library(major))
            )
            self.assertEqual(ours.layout(), theirs.layout(), n)

    def test_it_accepts_ctc(self):
        for seed in range(24):
            library = self.library((7, 8, 9, None)[seed % 4])
            # On 7 they would be fetched, and this driver copies nothing.
            on_device = self.level >= (8,) and library.major != 7 and seed % 3 == 0
            launches()
            Batch(seed, torch.float32).run(library, seed % 8 < 4, on_device, algo=seed // 8 % 2)
            self.assertTrue(any("ctc" in name.lower() for name in launches()), seed)


if __name__ == "__main__":
    places.main()
