"""Recurrent networks beside PyTorch, through the wrappers and every dialect. See places.py."""

import ctypes as c
import random

import places  # first, since it skips without PyTorch
import torch
from library import CallError, Memory, driver
from networks import (
    BATCH_MAJOR,
    BOTH_BIASES,
    GRU,
    NO_BIAS,
    TIME_MAJOR,
    TOLERANCES,
    Network,
    draw,
    error,
    is_near_a_kink,
    reference,
)
from program import FORMS, UNWRITTEN, Program

FMA_MATH, ALLOW_CONVERSION = 3, 2


class Running(places.Placed):
    def setUp(self):
        if self.level < (5,):
            self.skipTest("cuDNN 4 has no networks")

    def program(self, major, form, dropout=None, **settings):
        network = Network(**settings)
        return Program(self.library(major), form, network, network.inputs(), dropout)

    def assert_agrees(self, actual, wanted, names, dtype):
        for name in wanted.keys() & names:
            self.assertLessEqual(error(actual[name], wanted[name]), TOLERANCES[dtype], name)


class Answers(Running):
    def test_random_networks(self):
        dice, checked = random.Random(self.place), 0
        rounds = {"cpu": 24, "gpu": 40}.get(self.place, 4)
        ways = [(library, form) for library in self.libraries for form in FORMS[library.major]]
        for seed, (library, form) in enumerate(ways * rounds):
            level = min(self.level, (library.major or 9, 9))
            dtypes = [t for t in self.dtypes() if t != torch.bfloat16 or library.major in (9, None)]
            n = draw(dice, level, dtypes, form in ("steps", "mixed"))
            n.math = FMA_MATH if (library.major or 0) >= 8 else 0
            inputs = n.inputs(seed)
            wanted = reference(n, inputs)
            if is_near_a_kink(n, inputs, wanted):
                continue
            checked += 1
            with self.subTest(library=library.name, form=form, network=n):
                program = Program(library, form, n, inputs)
                program.run("ForwardInference")
                self.assert_agrees(program.results(), wanted, ["y", "hy", "cy"], n.dtype)
                program = Program(library, form, n, inputs)
                program.train()
                self.assert_agrees(program.results(), wanted, wanted, n.dtype)
        self.assertGreater(checked, 0.8 * rounds * len(ways))

    def test_a_wide_network(self):
        if self.place not in ("cpu", "gpu"):
            self.skipTest("too slow on a stand-in")
        for dtype in self.dtypes():
            n = Network(dtype=dtype, input=70, hidden=136, directions=2, lengths=[9] * 20 + [4] * 4)
            program = Program(
                self.library(7 if dtype != torch.bfloat16 else None), "steps", n, n.inputs()
            )
            program.train()
            wanted = reference(n, n.inputs())
            self.assert_agrees(program.results(), wanted, wanted, dtype)

    def test_states_may_be_updated_in_place(self):
        program = self.program(7, "steps")
        program.run("ForwardInference", hy=program.memory["hx"], cy=program.memory["cx"])
        actual = {"hy": program.memory["hx"].read(), "cy": program.memory["cx"].read()}
        wanted = reference(program.network, program.network.inputs())
        self.assert_agrees(actual, wanted, actual, torch.float32)

    def test_the_gradient_can_be_set(self):
        program = self.program(9, "v8", math=FMA_MATH)
        program.given["addGrad"] = 1
        program.train()
        inputs = program.network.inputs()
        wanted = reference(program.network, inputs | {"dw": inputs["dw"] * 0})
        self.assert_agrees(program.results(), wanted, ["dw"], torch.float32)

    def test_tf32_is_the_default_only_from_dialect_8(self):
        if self.level < (8,) or self.place not in places.STANDINS:
            self.skipTest("only a stand-in rounds whenever it may")
        rounded = {(8, 0), (8, 1), (8, 2), (7, ALLOW_CONVERSION), (None, 1), (None, 2)}
        for major, math in [(5, 0), *((m, i) for m in (7, 8, None) for i in range(4))]:
            program = self.program(major, "steps", math=math)
            program.run("ForwardInference")
            wanted = reference(program.network, program.network.inputs())
            is_rounded = error(program.results()["y"], wanted["y"]) > 1e-5
            self.assertEqual(is_rounded, (major, math) in rounded, (major, math))

    def test_backward_follows_the_forward_algorithm_from_other_descriptors(self):
        for hidden in (5, 6):
            first = self.program(7, "steps", algorithm=1, hidden=hidden, lengths=[2, 2])
            second = self.program(
                8, "steps", algorithm=1, hidden=hidden, lengths=[2, 2], math=FMA_MATH
            )
            first.run("ForwardTraining")
            kept = {name: first.given[name] for name in ("y", "reserveSpace")}
            second.run("BackwardData", **kept)
            wanted = reference(first.network, first.network.inputs())
            self.assert_agrees(second.results(), wanted, ["dx"], torch.float32)

    def test_the_layout_of_the_weights(self):
        dice = random.Random(1)
        for library in self.libraries * 4:
            form = dice.choice(FORMS[library.major])
            n = draw(dice, min(self.level, (library.major or 9, 9)), [torch.float32], True)
            wanted, at = {}, 0
            for name, layer, (rows, *columns) in n.parts():
                gates = 1 if "_hr_" in name else n.gates
                first = {"ih": 0, "hh": n.gates, "hr": 8}[name.split("_")[1]]
                dims = [1, rows // gates, *(columns or [1])]
                dims = [dims[1] * dims[2], 1, 1] if library.major in (5, 6) else dims
                for gate in range(gates):
                    wanted[layer, first + gate, "Matrix" if columns else "Bias"] = at, dims
                    at += 4 * torch.Size(dims).numel()
            self.assertEqual(Program(library, form, n, n.inputs()).layout(), (at, wanted), n)

    def test_no_call_waits_and_all_can_be_captured(self):
        if self.place not in places.STANDINS:
            self.skipTest("only the stand-in driver tells of waits")
        stream, graph, library = c.c_void_p(), c.c_void_p(), self.library(7)
        driver("cuStreamCreate", c.byref(stream), 1)
        programs = [self.program(7, "steps", lengths=[4, 4, 2, 1]) for _ in range(2)]
        library.call("SetStream", streamId=stream)
        self.addCleanup(library.call, "SetStream")
        driver("standinDriverStall", stream)
        programs[0].train()
        driver("cuStreamBeginCapture_v2", stream, 0)
        programs[1].train()
        driver("cuStreamEndCapture", stream, c.byref(graph))
        driver("standinDriverResume")
        faults = c.create_string_buffer(2000)
        driver("standinDriverTakeFaults", faults, c.c_size_t(len(faults)))
        self.assertEqual(faults.value, b"")
        driver("cuGraphDestroy", graph)

    def test_a_graph_outlives_the_descriptors_of_its_calls(self):
        if self.place != "gpu":
            self.skipTest("only a GPU replays a graph")
        stream, graph, runnable, library = c.c_void_p(), c.c_void_p(), c.c_void_p(), self.library(7)
        driver("cuStreamCreate", c.byref(stream), 1)
        program = self.program(7, "ex", layout=TIME_MAJOR, lengths=[2, 4, 1])
        self.program(7, "steps").train()  # cuDNN sets itself up in its first call
        library.call("SetStream", streamId=stream)
        driver("cuStreamBeginCapture_v2", stream, 0)
        program.train()
        driver("cuStreamEndCapture", stream, c.byref(graph))
        library.call("SetStream")
        for length in range(1, 50):
            self.program(7, "steps", lengths=[length, 1])
        driver("cuGraphInstantiateWithFlags", c.byref(runnable), graph, c.c_uint64(0))
        driver("cuGraphLaunch", runnable, stream)
        wanted = reference(program.network, program.network.inputs())
        self.assert_agrees(program.results(), wanted, wanted, torch.float32)

    def test_plans_and_searches(self):
        program = self.program(8, "steps", algorithm=2, lengths=[2, 2], math=FMA_MATH)
        library, plan, result = program.library, c.c_void_p(), c.c_void_p()
        program.call("CreatePersistentRNNPlan", minibatch=2, plan=c.byref(plan))
        program.call("SetPersistentRNNPlan", plan=plan)
        program.call("BuildRNNDynamic", miniBatch=2)
        program.call("CreateAlgorithmPerformance", algoPerf=c.byref(result), numberToCreate=1)
        for which in ("ForwardInference", "ForwardTraining", "BackwardData", "BackwardWeights"):
            self.assertEqual(program.ask(f"GetRNN{which}AlgorithmMaxCount", "count"), 1)
            wishes = {"findIntensity": 100, "requestedAlgoCount": 1, "perfResults": c.byref(result)}
            self.assertEqual(
                program.ask(f"FindRNN{which}AlgorithmEx", "returnedAlgoCount", **wishes), 1
            )
        wanted = reference(program.network, program.network.inputs())
        self.assert_agrees(program.results(), wanted, wanted, torch.float32)

        found = program.ask("GetAlgorithmPerformance", "algoDesc", algoPerf=result)
        size = program.ask("GetAlgorithmSpaceSize", "algoSpaceSizeInBytes", algoDesc=found)
        saved = {"algoSpace": c.create_string_buffer(size), "algoSpaceSizeInBytes": size}
        restored, other = library.create("Algorithm"), self.program(8, "steps")
        program.call("SaveAlgorithm", algoDesc=found, **saved)
        program.call("RestoreAlgorithm", algoDesc=restored, **saved)
        other.call("SetRNNAlgorithmDescriptor", algoDesc=restored)
        self.assertEqual(
            library.ask("GetRNNDescriptor_v6", "algo", rnnDesc=other.given["rnnDesc"]), 2
        )
        program.call("DestroyAlgorithmPerformance", algoPerf=c.byref(result), numberToDestroy=1)
        program.call("DestroyPersistentRNNPlan", plan=plan)

    def test_getters(self):
        program = self.program(8, "steps", cell=GRU, hidden=5, layers=3, directions=2, math=1)

        def ask(function, *outputs):
            return program.library.ask(function, *outputs, rnnDesc=program.given["rnnDesc"])

        sizes = ask("GetRNNDescriptor_v6", "hiddenSize", "numLayers", "cellMode", "direction")
        self.assertEqual(sizes, [5, 3, GRU, 1])
        self.assertEqual(
            ask("GetRNNDescriptor_v8", "dropoutDesc"), program.given["dropoutDesc"].value
        )
        self.assertEqual(ask("GetRNNProjectionLayers", "recProjSize", "outProjSize"), [5, 0])
        program.call("SetRNNBiasMode", biasMode=NO_BIAS)
        self.assertEqual(
            ask("GetRNNDescriptor_v8", "mathType", "biasMode", "projSize"), [1, NO_BIAS, 5]
        )
        program.call("SetRNNDescriptor_v6")
        self.assertEqual(
            [ask("GetRNNMatrixMathType", "mType"), ask("GetRNNBiasMode", "biasMode")],
            [0, BOTH_BIASES],
        )
        for library in (self.library(8), self.library(None)):
            program.library, lengths = library, library.argument("", [0, 0])
            given = {"rnnDataDesc": program.sequences(6), "arrayLengthRequested": 2}
            sizes = library.ask(
                "GetRNNDataDescriptor",
                "maxSeqLength",
                "vectorSize",
                seqLengthArray=lengths,
                **given,
            )
            self.assertEqual([*sizes, *lengths], [3, 6, 3, 2])


class Dropout(Running):
    def setUp(self):
        super().setUp()
        self.wrappers = self.library(None)
        self.states = Memory.scratch(self.wrappers.ask("DropoutGetStatesSize", "sizeInBytes"))

    def set(self, descriptor, probability, function="Set", library=None, seeds=True):
        states = {"states": self.states, "stateSizeInBytes": self.states.size} if seeds else {}
        given = {"dropoutDesc": descriptor, "dropout": probability, "seed": 5, **states}
        (library or self.wrappers).call(f"{function}DropoutDescriptor", **given)

    def copying(self, library, dropout):
        """Two ReLU layers that each hand on their input, which is all ones."""
        n = Network(0, input=8, hidden=8, lengths=[6] * 12, absent=("hx",))
        inputs, layer = n.inputs(), [torch.eye(8).flatten(), torch.zeros(64)]
        inputs |= {"w": torch.cat([*layer, *layer, torch.zeros(32)]), "x": torch.ones(72, 8)}
        return Program(library, "steps", n, inputs, dropout)

    def test_it_drops_between_layers_in_training(self):
        for library in (self.wrappers, self.library(5)):
            dropout = library.create("Dropout")
            self.set(dropout, 0.5, library=library)
            program = self.copying(library, dropout)
            self.set(dropout, 0.25, library=library, seeds=False)
            program.run("ForwardInference")
            self.assertTrue((program.results()["y"] == 1).all())
            masks = []
            for _ in range(2):
                program.run("ForwardTraining")
                masks.append(program.results()["y"])
            self.assertLess(error(masks[0].unique(), torch.tensor([0, 4 / 3])), 1e-6)
            self.assertAlmostEqual(float((masks[0] == 0).double().mean()), 0.25, delta=0.07)
            self.assertFalse(torch.equal(*masks))

    def test_gradients_are_those_of_the_same_mask(self):
        n = Network(dtype=torch.float64, layers=3, directions=2)
        if self.place in ("cpu", "gpu"):
            n.layout, n.extra_steps = TIME_MAJOR, 1
        inputs, away, step = n.inputs(), n.inputs(1), 1e-6
        dropout = self.wrappers.create("Dropout")

        def run(distance):
            self.set(dropout, 0.4)
            moved = {name: inputs[name] + distance * away[name] for name in ("x", "w")}
            program = Program(self.wrappers, "v8", n, inputs | moved, dropout)
            program.train()
            out = program.results()
            return out, sum((out[name] * inputs[f"d{name}"]).sum() for name in ("y", "hy", "cy"))

        out = run(0)[0]
        slope = (out["dx"] * away["x"]).sum() + ((out["dw"] - inputs["dw"]) * away["w"]).sum()
        self.assertAlmostEqual(float(run(step)[1] - run(-step)[1]) / (2 * step), float(slope), 6)
        self.assertGreater(error(out["y"], reference(n, inputs)["y"]), 0.01)

    def test_restored_states_go_on(self):
        if self.level < (7,):
            self.skipTest("cuDNN 7 brought this")
        masks = []
        for functions in (["Set", None], ["Set", "Restore"]):
            for function in functions:
                if function:
                    dropout = self.wrappers.create("Dropout")
                    self.set(dropout, 0.5, function)
                program = self.copying(self.wrappers, dropout)
                program.run("ForwardTraining")
                masks.append(program.results()["y"])
        self.assertTrue(torch.equal(masks[1], masks[3]) and not torch.equal(masks[2], masks[3]))


class Mistakes(Running):
    def assert_named(self, program, which, name, **changed):
        before = program.results()
        with self.assertRaises(CallError, msg=name) as caught:
            program.run(which, **changed)
        self.assertIn("BAD_PARAM", caught.exception.status)
        # Dialect 9 shares the thread's last sentence with the others.
        sentence = caught.exception.sentence or self.library(9).sentence()
        self.assertRegex(sentence, rf"^\w+RNN\w+: {name}\b")
        self.assertTrue(all(torch.equal(before[k], v) for k, v in program.results().items()), name)

    def test_old_calls(self):
        for major in (8, None):
            p = self.program(major, "steps")
            tensor, float32 = p.library.tensor, torch.float32
            for name, changed in {
                r"xDesc\[1\] has a batch of 2 after 1": {"xDesc": p.steps(3, [1, 2, 2])},
                r"yDesc\[2\] is 2x4x1, and must be 1x4": {"yDesc": p.steps(4, [2, 2, 2])},
                r"yDesc\[0\] is null": {"yDesc": [None] * 3},
                "seqLength": {"seqLength": 0},
                "hxDesc is 2x3x4, and must be 2x2x4": {"hxDesc": tensor(float32, [2, 3, 4])},
                "cyDesc has the strides": {"cyDesc": tensor(float32, [2, 2, 4], [16, 8, 1])},
                "hyDesc has another type": {"hyDesc": tensor(torch.float64, [2, 2, 4])},
                "cxDesc has not been set": {"cxDesc": p.library.create("Tensor")},
                "wDesc has 9 elements": {"wDesc": p.library.filter(float32, 9)},
                "rnnDesc has not been set": {"rnnDesc": p.library.create("RNN")},
                "workSpace has": {"workSpaceSizeInBytes": 8},
                "reserveSpace has": {"reserveSpaceSizeInBytes": p.given["reserveSpaceSize"] - 1},
                "reserveSpace is null": {"reserveSpace": None},
                "w is null": {"w": None},
            }.items():
                self.assert_named(p, "ForwardTraining", name, **changed)
            self.assertTrue((p.results()["y"] == UNWRITTEN).all())
            p.run("ForwardTraining")
            self.assert_named(p, "BackwardData", r"dyDesc\[0\] is", dyDesc=p.steps(5))
            p.run("BackwardData")
            self.assert_named(p, "BackwardWeights", "dwDesc", dwDesc=p.library.filter(float32, 9))

    def test_v8_calls(self):
        p = self.program(9, "v8")
        for name, changed in {
            "xDesc has vectors of 5": {"xDesc": p.sequences(5)},
            "yDesc and xDesc differ": {"yDesc": p.sequences(4, [3, 1])},
            "weightSpaceSize": {"weightSpaceSize": 4},
            "workSpace has 0 bytes": {"workSpaceSize": 0},
        }.items():
            self.assert_named(p, "ForwardInference", name, **changed)
        self.assert_named(p, "BackwardWeights", "reserveSpace", addGrad=1, reserveSpaceSize=4)
        with self.assertRaisesRegex(CallError, r"seqLengthArray\[1\] is 3 after 2"):
            p.sequences(3, [2, 3])
        with self.assertRaisesRegex(CallError, "the weights would take more than"):
            self.program(None, "v8").call(
                "SetRNNDescriptor_v8", hiddenSize=1 << 40, projSize=1 << 40
            )

    def test_descriptors_that_cudnn_7_does_not_read(self):
        program = self.program(7, "steps")
        program.run("ForwardTraining", wDesc=program.library.filter(torch.float32, 1))
        program.run(
            "BackwardData", wDesc=None, hxDesc=None, cxDesc=program.library.create("Tensor")
        )
        wanted = reference(program.network, program.network.inputs())
        self.assert_agrees(program.results(), wanted, ["y", "dx", "dcx"], torch.float32)

    def test_passes_out_of_order(self):
        if self.place != "cpu":
            self.skipTest("a GPU's reserve cannot be read")
        program = self.program(None, "steps")
        self.assert_named(program, "BackwardData", "reserveSpace")
        program.run("ForwardTraining")
        self.assert_named(program, "BackwardWeights", "reserveSpace")


class Refusals(places.Placed):
    def test_what_is_lacking_names_its_release(self):
        for release, settings in [
            ((5, 0), {}),
            ((7, 1), {"projection": 2}),
            ((7, 2), {"clip": (-1, 1)}),
            ((7, 2), {"layout": BATCH_MAJOR}),
            ((7, 5), {"bias": NO_BIAS}),
            ((8, 0), {"layout": TIME_MAJOR, "lengths": [1, 0]}),
            ((9, 0), {"dtype": torch.bfloat16}),
        ]:
            n = Network(**settings)
            if self.level >= release:
                Program(self.library(None), "v8", n, n.inputs()).train()
                continue
            with self.assertRaisesRegex(
                CallError, r"NOT_SUPPORTED.* needs cuDNN {}\.{}".format(*release)
            ):
                Program(self.library(None), "v8", n, n.inputs())


if __name__ == "__main__":
    places.main()
