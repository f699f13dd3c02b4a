"""bench-torch, bench-exec and bench-chart, on the CPU. Argument: the scripts folder."""

import csv
import importlib.util
import io
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

SCRIPTS = Path(sys.argv.pop(1))


class Script(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def script(self, name, *arguments):
        command = [sys.executable, SCRIPTS / name, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120)


@unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
class Torch(Script):
    def test_times_each_op_and_pass(self):
        layers = {
            "conv x=2x4x9x9 w=4x2x3x3 groups=2 stride=2 pad=1": "fwd dx dw",
            "CONV x = 2x4x9 w=4x4x3 bias=1 act=relu": "fwd",
            "avgpool x=2x2x4x6x6 window=2 layout=nhwc": "fwd dx",
            "maxpool x=2x2x9x9 window=3 stride=2 pad=1": "fwd dx",
            "maxpool x=2x2x9 window=3 stride=2 pad=1": "fwd dx",
            "batchnorm x=4x4x5x5 mode=activation": "train",
            "batchnorm x=4x4x5x5": "infer train bwd",
            "bias x=2x3x4x4": "fwd db",
        }
        lines = [f"{layer} pass={one}" for layer, some in layers.items() for one in some.split()]
        (self.folder / "list").write_text("# a comment\r\n" + "\r\n".join(lines), "utf-16")
        result = self.script("bench-torch", "list", "--device", "cpu")
        self.assertEqual(result.returncode, 0, result.stderr)
        header, *rows = csv.reader(io.StringIO(result.stdout))
        self.assertEqual(header[:2], ["problem", "torch_us"])
        self.assertEqual([row[0] for row in rows], lines)
        self.assertTrue(all(float(row[1]) > 0 for row in rows))

    def test_refuses_a_key_that_it_would_not_honour(self):
        (self.folder / "list").write_text("bias x=2x3\nconv x=1x1x4 w=1x1x2 flip=1")
        result = self.script("bench-torch", "list", "--device", "cpu")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("not timed with flip", result.stderr)


@unittest.skipUnless(importlib.util.find_spec("torchvision"), "torchvision is not installed")
class Exec(Script):
    SMALL = "--device cpu --batch 2 --size 32 --rounds 1 --types float --processes".split()

    def test_runs_one_side_under_the_tool_and_divides_stock_by_it(self):
        tool = self.folder / "tool"
        tool.write_text(
            '#!/bin/sh\necho $1 $2 $3 $TORCH_CUDNN_V8_API_DISABLED >> calls\nshift 4; exec "$@"\n'
        )
        tool.chmod(0o755)
        result = self.script(
            "bench-exec", *self.SMALL, "2", "--networks=squeezenet1_1", "--classic", "--tool", tool
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual((self.folder / "calls").read_text(), "exec --cudnn 9 1\n" * 2)
        rows = list(csv.DictReader(io.StringIO(result.stdout)))
        self.assertEqual([row["layout"] for row in rows], ["nchw", "nhwc"])
        for row in rows:
            ratio = float(row["stock_ms"]) / float(row["exec_ms"])
            self.assertAlmostEqual(float(row["ratio"]) / ratio, 1, places=2)

    def test_names_an_unknown_network(self):
        result = self.script("bench-exec", *self.SMALL, "1", "--networks=lenet", "--tool=true")
        self.assertEqual(result.returncode, 2)
        self.assertIn("Unknown model lenet", result.stderr)


class Sweep(Script):
    def test_lists_the_same_layers_of_each_kind_for_a_seed(self):
        first, again, other = (
            self.script("sweep", "--list", "--each", "30", "--seed", seed).stdout for seed in "112"
        )
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)
        ops = [line.split()[0] for line in first.splitlines()]
        self.assertEqual((len(ops), set(ops)), (120, {"conv", "avgpool", "maxpool", "batchnorm"}))

    def test_names_a_tool_that_is_missing(self):
        result = self.script("sweep", "--each", "1", "--tool", "absent")
        self.assertEqual(result.returncode, 2)
        self.assertIn("--tool absent cannot be run", result.stderr)


class Chart(Script):
    def test_sums_up_and_draws_each_line_that_a_peer_ran(self):
        (self.folder / "a&b.csv").write_text(
            "problem,ours_us,direct_us,ours_gpu_us,direct_gpu_us\np,1,2,1,1\nq,4,32,2,8\nr,5,,5,\n"
        )
        (self.folder / "a&b.torch.csv").write_text("problem,torch_us,torch_gpu_us\nr,15,10\n")
        result = self.script("bench-chart", "a&b", "--out", "chart.svg", "--title", "<card>")
        self.assertEqual(
            result.stdout.splitlines()[2:],
            [
                "| a&b | 2 | direct cuDNN | 4.00 | 2.00 | 6.80 | 2.00 |",
                "| a&b | 1 | PyTorch | 3.00 | 3.00 | 3.00 | 2.00 |",
                "| a&b | 3 | the faster | 3.63 | 2.00 | 4.90 | 2.00 |",
            ],
        )
        drawing = ElementTree.parse(self.folder / "chart.svg")
        self.assertEqual(len(drawing.findall(".//{*}circle")), 3)
        self.assertIn("<card>", [text.text for text in drawing.findall(".//{*}text")])


if __name__ == "__main__":
    unittest.main()
