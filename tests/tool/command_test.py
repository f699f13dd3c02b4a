"""The dnnshim command as a user meets it. Arguments: the build folder, the cases folder."""

import csv
import io
import os
import pty
import shutil
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

try:
    import numpy as np
except ImportError:
    np = None

BUILD, CASES = (Path(argument) for argument in sys.argv[1:3])
CACHE = Path(
    os.environ.get("DNNSHIM_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dnnshim"
)
EMULATOR = os.environ.get("DNNSHIM_TEST_EMULATOR", "").split()
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("DNNSHIM_")}


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def tool(self, *arguments, program="dnnshim", stderr=subprocess.PIPE, **variables):
        return subprocess.run(
            [*EMULATOR, BUILD / "bin" / program, *arguments],
            cwd=self.folder,
            env={**ENVIRONMENT, "DNNSHIM_DEVICE": "cpu", **variables},
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            timeout=120,
        )

    def assert_refused(self, result, *words):
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        for word in words:
            self.assertIn(word.lower(), result.stderr.lower())


class Check(Command):
    def test_refused_lines_name_their_cause(self):
        lines = (CASES / "refused.txt").read_text().splitlines()
        pairs = [line.split("#") for line in lines if not line.startswith("#")]
        self.assertGreater(len(pairs), 20)
        for problem, word in pairs:
            for command in ("check", "bench", "run"):
                with self.subTest(command=command, problem=problem):
                    self.assert_refused(self.tool(command, problem), word.strip())

    def test_built_in_set_and_unquoted_line_pass(self):
        for arguments in ([], ["bias", "x=2x3"], ["--random", "20", "--seed=3"]):
            result = self.tool("check", *arguments)
            self.assertEqual((result.returncode, result.stderr), (0, ""))
            self.assertRegex(result.stdout, r"\n[1-9]\d* passed, 0 failed\n$")

    def test_a_line_that_no_engine_takes_fails(self):
        line = "batchnorm x=4x3 eps=0"
        result = self.tool(
            "4.0", "check", line, program="dnnshim-standin", DNNSHIM_ENGINES="cudnn_classic"
        )
        self.assertEqual(result.returncode, 1)
        self.assertIn("takes none under 1e-05", result.stdout)

    def test_log_names_the_engine_and_why_others_lost(self):
        result = self.tool(
            *("5.1", "check", "batchnorm x=4x3 eps=0"),
            program="dnnshim-standin",
            DNNSHIM_LOG="1",
        )
        self.assertIn("dnnshim: batchnorm x=4x3 eps=0 pass=infer -> cpu (", result.stderr)
        self.assertIn("cudnn_classic lost: eps is 0", result.stderr)

    def test_a_log_is_a_list_of_its_problems(self):
        logged = self.tool("5.1", "check", program="dnnshim-standin", DNNSHIM_LOG="1")
        (self.folder / "log.txt").write_text(logged.stderr)
        problems = [line for line in logged.stderr.splitlines() if " -> " in line]
        self.assertLess(len(problems), len(logged.stderr.splitlines()))
        self.assertIn(f"\n{len(problems)} passed, 0 failed", self.tool("check", "log.txt").stdout)
        for line in (problems[0], problems[0].split(": ", 1)[1]):
            self.assertIn("\n1 passed, 0 failed", self.tool("check", line).stdout)

    def test_bad_arguments_and_variables(self):
        self.assert_refused(self.tool("doctor", "absent"), "no file 'absent'")
        self.assert_refused(self.tool(), "no command")
        self.assert_refused(self.tool("chek"), "'chek'")
        self.assert_refused(self.tool("check", "--fast"), "--fast")
        self.assert_refused(self.tool("check", "--random", "many"), "many")
        self.assert_refused(self.tool("check", "absent.txt"), "absent.txt", "no such file")
        self.assert_refused(self.tool("check", "."), "is a directory")
        self.assert_refused(self.tool("check", "/dev/zero"), "too large")
        for name in ("DNNSHIM_DEVICE", "DNNSHIM_ENGINES", "DNNSHIM_MAX_VERSION"):
            self.assert_refused(self.tool("check", **{name: "tpu"}), name, "tpu")

    def test_progress_shows_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.tool("check", "bias x=2x3", stderr=theirs)
        os.close(theirs)
        self.assertIn(b"[1/1] bias x=2x3", os.read(ours, 4096))
        os.close(ours)


class Bench(Command):
    def test_csv_keeps_each_line_as_one_field(self):
        lines = ["conv x=1x2x8x8 w=2x2x3x3", "batchnorm x=4x2 pass=bwd with=mean,invstd"]
        (self.folder / "list").write_text("\n".join(lines))
        result = self.tool("9.2", "bench", "list", "--csv", program="dnnshim-standin")
        header, *rows = csv.reader(io.StringIO(result.stdout))
        self.assertEqual(header[:4], ["problem", "ours_us", "direct_us", "floor_us"])
        self.assertEqual([row[0] for row in rows], lines)
        self.assertTrue(all(float(row[1]) > 0 and float(row[2]) > 0 for row in rows))


class Sweep(Command):
    def test_lists_the_default_each_way_and_the_tuned_one(self):
        line = "conv x=2x8x3x6x6 w=8x8x1x3x3 type=f16"
        result = self.tool("9.2", "sweep", line, "--fit", program="dnnshim-standin")
        self.assertEqual(result.returncode, 0, result.stderr)
        rows = list(csv.DictReader(io.StringIO(result.stdout)))
        ways = [row["way"] for row in rows]
        self.assertEqual([ways[0], ways[-1]], ["default", "tuned"])
        self.assertLess({"cudnn_classic", "cudnn_graph in 2D by channels last"}, set(ways))
        self.assertTrue(all(row["problem"] == line and float(row["us"]) > 0 for row in rows))
        self.assertRegex(result.stderr, r"\nwinograd_products +1 << \d+ +\w")

    def test_needs_problems(self):
        self.assert_refused(self.tool("sweep"), "file of problems")


class Tune(Command):
    LINE = "conv x=2x4x12x12 w=4x4x3x3 pad=1"
    TITLE = "dnnshim tuning file, format 1\n"

    def tune(self, line=LINE, version="7.6", path="tuning"):
        variables = {"DNNSHIM_TUNING_FILE": path, "DNNSHIM_LOG": "1"}
        return self.tool(version, "tune", line, program="dnnshim-standin", **variables)

    def entries(self):
        title, *lines = (self.folder / "tuning").read_text().splitlines(keepends=True)
        self.assertEqual(title, self.TITLE)
        return [line.rstrip("\n").split("\t") for line in lines]

    def test_the_second_start_times_nothing_and_writes_nothing(self):
        first = self.tune()
        self.assertIn("microseconds for", first.stderr)
        before = (self.folder / "tuning").stat()
        second = self.tune()
        self.assertNotIn("microseconds for", second.stderr)
        self.assertEqual(second.stdout.splitlines()[0], first.stdout.splitlines()[0])
        self.assertEqual((self.folder / "tuning").stat().st_mtime_ns, before.st_mtime_ns)

    def test_format_1_decides_the_plan_however_it_was_saved(self):
        setup = "CPU with cuDNN 7.6.5, 1 multiprocessors, dnnshim 0.1.0"
        key = (
            "cudnn_classic: conv x=2x4x1x12x12 w=4x4x1x3x3 pad=0x1:0x1:0 pass=fwd "
            "workspace=1073741568 tune=1 y=2x4x1x12x12"
        )
        for winner, start, end in [("implicit gemm", "", "\n"), ("gemm", "\ufeff", "\r\n")]:
            text = f"{start}{self.TITLE}{setup}\t{winner}\t{key}\n".replace("\n", end)
            (self.folder / "tuning").write_bytes(text.encode())
            result = self.tune()
            self.assertNotIn("microseconds for", result.stderr)
            self.assertIn(f"cudnnConvolutionForward, {winner})", result.stdout)

    def test_entries_of_another_version_are_kept_and_not_used(self):
        self.tune(version="6.0")
        old = self.entries()
        result = self.tune()
        self.assertIn("entries of another GPU or version ignored: 1", result.stderr)
        self.assertIn("microseconds for", result.stderr)
        self.assertEqual(self.entries()[:-1], old)

    def test_damage_is_logged_and_mended(self):
        self.tune()
        good = (self.folder / "tuning").read_bytes()
        for bad in [good[:9], bytes(99), good[:50], good[:40] + bytes(9) + good[49:]]:
            (self.folder / "tuning").write_bytes(bad)
            result = self.tune()
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn("damaged lines ignored: 1", result.stderr)
            self.assertEqual([len(entry) for entry in self.entries()], [3])

    def test_a_winner_that_no_longer_exists_is_timed_again(self):
        self.tune()
        [[setup, _, key]] = self.entries()
        (self.folder / "tuning").write_text(f"{self.TITLE}{setup}\tmagic\t{key}\n")
        self.assertIn("microseconds for", self.tune().stderr)
        self.assertNotIn("magic", str(self.entries()))

    def test_what_is_not_ours_is_never_replaced(self):
        for text in ["my thesis\n", "dnnshim tuning file, format 2\n", self.TITLE * 600000]:
            (self.folder / "tuning").write_text(text)
            result = self.tune()
            self.assertEqual(result.returncode, 2)
            self.assertIn("ignored and left as it is", result.stderr)
            self.assertEqual((self.folder / "tuning").read_text(), text)
        os.mkfifo(self.folder / "pipe")
        for path in [".", "pipe", "no/such/folder"]:
            self.assertIn("cannot hold the results", self.tune(path=path).stderr)
        self.assertIn("folder does not exist", self.tune(path="no/such/folder").stderr)

    def test_a_file_that_cannot_be_used_does_not_stop_an_op(self):
        arguments = ["7.6", "check", self.LINE + " tune=1"]
        result = self.tool(
            *arguments, program="dnnshim-standin", DNNSHIM_TUNING_FILE="no/such/folder"
        )
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_processes_lose_none_of_each_others_entries(self):
        for process in range(6):
            lines = [f"conv x={process + 1}x2x{size}x8 w=2x2x3x3" for size in range(4, 14)]
            (self.folder / f"list{process}").write_text("\n".join(lines))
        with ThreadPoolExecutor(6) as pool:
            results = list(pool.map(self.tune, [f"list{process}" for process in range(6)]))
        self.assertEqual([result.returncode for result in results], [0] * 6)
        self.assertEqual(len({key for _, _, key in self.entries()}), 60)

    def test_values_of_one_class_share_an_entry(self):
        self.tune(self.LINE + " alpha=0.5 beta=3")
        self.assertNotIn("microseconds for", self.tune(self.LINE + " alpha=7 beta=0.1").stderr)
        self.assertIn("microseconds for", self.tune(self.LINE + " alpha=7").stderr)
        self.assertEqual(len(self.entries()), 2)

    def test_the_file_keeps_its_permissions(self):
        self.tune()
        for size, mode in enumerate((0o600, 0o666), 4):
            (self.folder / "tuning").chmod(mode)
            self.assertEqual(self.tune(f"conv x=1x2x{size}x8 w=2x2x3x3").returncode, 0)
            self.assertEqual((self.folder / "tuning").stat().st_mode & 0o777, mode)

    @unittest.skipIf(os.geteuid() != 0 or EMULATOR, "only root can be a second user")
    def test_a_second_user_adds_to_a_file_that_it_may_write(self):
        for part in ("bin/dnnshim-standin", "standin/7.6/libcudnn.so.7"):
            (self.folder / part).parent.mkdir(parents=True)
            shutil.copy(BUILD / part, self.folder / part)
        file = self.folder / "tuning"

        def as_nobody(size):
            line = f"conv x=1x2x{size}x8 w=2x2x3x3"
            command = [self.folder / "bin/dnnshim-standin", "7.6", "tune", line]
            variables = {"DNNSHIM_TUNING_FILE": file}
            return subprocess.run(command, env=variables, user=65534, capture_output=True)

        self.tune()
        # A folder that it can write, one like /tmp, and one that it cannot.
        for size, folder_mode in enumerate((0o777, 0o1777, 0o755), 4):
            self.folder.chmod(folder_mode)
            file.chmod(0o644)
            self.assertIn(b"Permission denied", as_nobody(size).stderr)
            file.chmod(0o666)
            self.assertEqual(as_nobody(size).returncode, 0)
            self.assertEqual(len(self.entries()), size - 2)
            self.assertEqual((file.stat().st_uid, file.stat().st_mode & 0o777), (0, 0o666))

    def test_says_that_the_cpu_has_nothing_to_tune(self):
        result = self.tool("tune", self.LINE, DNNSHIM_TUNING_FILE="tuning")
        self.assertEqual((result.returncode, list(self.folder.iterdir())), (0, []))
        self.assertIn("nothing to tune", result.stdout)

    def test_needs_a_file_for_its_results(self):
        self.assert_refused(self.tool("tune", self.LINE), "DNNSHIM_TUNING_FILE")


class Doctor(Command):
    @unittest.skipIf(EMULATOR, "the real libraries are for the build machine's processor")
    def test_names_each_real_version(self):
        versions = ["7.6.5", "8.0.5", "8.9.7", "9.2.1", "9.29.0"]
        folders = [CACHE / "cudnn" / version / "lib" for version in versions]
        if not all(folder.is_dir() for folder in folders):
            self.skipTest("scripts/get-cudnns has not been run")
        result = self.tool("doctor", LD_LIBRARY_PATH=":".join(map(str, folders)))
        self.assertEqual(result.returncode, 0)
        for version, folder in zip(versions, folders, strict=True):
            self.assertRegex(result.stdout, rf"cuDNN: +{version} .*{folder.resolve()}")

    def test_names_a_missing_sublibrary(self):
        shutil.copytree(BUILD / "standin/9.2", self.folder / "cudnn")
        for file in (self.folder / "cudnn").glob("libcudnn_ops.so*"):
            file.unlink()
        result = self.tool("doctor", DNNSHIM_CUDNN="cudnn")
        self.assertIn("needs libcudnn_ops.so.9, which is not beside it", result.stdout)

    def test_fails_when_ops_cannot_run(self):
        result = self.tool("doctor", DNNSHIM_DEVICE="cuda:999")
        self.assertEqual(result.returncode, 1)
        self.assertIn("ops cannot run", result.stdout)


@unittest.skipIf(np is None, "NumPy is not installed")
class Run(Command):
    LINE = "bias x=2x3x4 layout=nhwc"

    def setUp(self):
        super().setUp()
        self.x = np.arange(24).reshape(2, 3, 4)
        self.wanted = self.x + np.array([10, 20, 30])[:, None]
        np.save(self.folder / "x.npy", self.x)
        np.save(self.folder / "b.npy", [10, 20, 30])

    def bias(self, line=LINE, x="x.npy", y="y.npy"):
        return self.tool("run", line, f"x={x}", "b=b.npy", f"y={y}")

    def test_any_order_byte_order_and_number_type(self):
        for code in ["f2", "f4", "f8", "g", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]:
            for endian, order in ["<C", ">C", "<F", ">F"]:
                with self.subTest(type=endian + code, order=order):
                    if EMULATOR and code == "g":
                        self.skipTest("NumPy writes the build machine's long double")
                    np.save(self.folder / "x.npy", self.x.astype(endian + code, order=order))
                    self.assertEqual(self.bias().returncode, 0)
                    np.testing.assert_array_equal(np.load(self.folder / "y.npy"), self.wanted)

    def test_output_has_the_type_of_the_line(self):
        for name, dtype in {"f16": "f2", "bf16": "f4", "f32": "f4", "f64": "f8"}.items():
            self.bias(f"{self.LINE} type={name}")
            y = np.load(self.folder / "y.npy")
            self.assertEqual(y.dtype, dtype)
            np.testing.assert_array_equal(y, self.wanted)

    def test_quotes_make_no_difference(self):
        shutil.copy(self.folder / "x.npy", self.folder / "in")
        for line in ([self.LINE], self.LINE.split()):
            result = self.tool("run", *line, "alpha=2", "x=in", "b=b.npy", "y=out")
            self.assertEqual(result.returncode, 0, result.stderr)
            np.testing.assert_array_equal(np.load(self.folder / "out"), 2 * self.wanted)
            (self.folder / "out").unlink()

    def test_beta_reads_the_output_first(self):
        self.assert_refused(self.bias(f"{self.LINE} beta=2"), "y.npy")
        np.save(self.folder / "y.npy", self.x)
        self.bias(f"{self.LINE} beta=2")
        np.testing.assert_array_equal(np.load(self.folder / "y.npy"), self.wanted + 2 * self.x)

    def test_bad_files_are_refused_by_name_and_leave_the_output(self):
        (self.folder / "y.npy").write_text("earlier")
        whole = (self.folder / "x.npy").read_bytes()
        for length in (0, 4, 9, 60, len(whole) - 1):
            (self.folder / "cut.npy").write_bytes(whole[:length])
            self.assert_refused(self.bias(x="cut.npy"), "cut.npy", "cut off")
        (self.folder / "text.npy").write_text("1 2 3 4 5 6")
        self.assert_refused(self.bias(x="text.npy"), "text.npy", "not a .npy file")
        np.save(self.folder / "complex.npy", self.x * 1j)
        self.assert_refused(self.bias(x="complex.npy"), "complex.npy", "c16")
        np.save(self.folder / "last.npy", self.x.transpose(0, 2, 1))
        self.assert_refused(self.bias(x="last.npy"), "last.npy", "2x4x3", "2x3x4")
        self.assert_refused(self.bias(y="absent/y.npy"), "absent/y.npy")
        self.assert_refused(self.tool("run", self.LINE, "x=x.npy", "y=y.npy"), "b is missing")
        self.assert_refused(self.tool("run", self.LINE, "w=x.npy"), "no tensor 'w'")
        conv = "conv x=2x3x4 w=1x3x1"
        self.assert_refused(self.tool("run", conv, "b=b.npy"), "x, w, y", "bias=1")
        self.assertEqual((self.folder / "y.npy").read_text(), "earlier")
        self.assertEqual(list(self.folder.glob("*.tmp")), [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
