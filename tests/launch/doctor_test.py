"""dnnshim doctor PATH, on the ways that programs ship. Argument: the build folder."""

import csv
import shutil

from workplace import BUILD, PROGRAMS, Workplace, main

CALLS = "int main() { return cudnnGetVersion() != %d; }"
TABLE = PROGRAMS.parents[2] / "tables/cudnn/functions.tsv"


class Doctor(Workplace):
    def doctor(self, path, **more):
        more.setdefault("DNNSHIM_CUDNN", BUILD / "standin/9.2")
        return self.call(self.tool, "doctor", path, **more)

    def assert_advice_works(self, said):
        self.call("sh", "-c", said.split("Run: ")[1])

    def test_reads_each_kind_of_soname(self):
        for name, major in (
            ("libcudnn.so.6.5", 2),
            ("libcudnn.so.7.0", 3),
            ("libcudnn.so.10", 10),
            ("libcudnn.so", "4, 5, 6, 7, 8 or 9"),
        ):
            self.compile("old", CALLS % 0, self.fake_cudnn(name))
            said = self.doctor("old", status=1)
            self.assertIn(f"needs cuDNN {major}\n", said)
            self.assertNotIn("Run:", said)

    def test_follows_libraries_and_run_paths_to_a_renamed_cudnn(self):
        cudnn = self.fake_cudnn("libs/libcudnn-1a2b3c4d.so.7.6.5")
        source = "int check() { return cudnnGetVersion() != 7605; }"
        middle = self.library("libs/libnet.so", source, cudnn, "-Wl,-rpath,$ORIGIN")
        self.compile(
            "the program", "int main() { return check(); }", middle, "-Wl,-rpath,$ORIGIN/libs"
        )
        said = self.doctor("the program")
        self.assertIn("needs cuDNN 7\n  libs/libnet.so is linked to", said)
        self.assertIn("its run path leads to libs/libcudnn-1a2b3c4d", said)
        self.assert_advice_works(said)
        self.assertIn("--cudnn 7 -- PROGRAM", self.doctor("."))

    def test_gives_no_command_that_would_fail(self):
        calls = ["cudnnGetVersion()", "cudnnRNNForwardTraining()", "cudnnMultiHeadAttnForward()"]
        cudnn = self.library("libcudnn.so.7", " {} ".join([*calls, ""]))
        self.compile("rnn", f"int main() {{ {'; '.join(calls)}; }}", cudnn)
        said = self.doctor("rnn", status=1, DNNSHIM_CUDNN=BUILD / "standin/6.0")
        self.assertIn("covers 2 of the 3", said)
        self.assertIn("but in cuDNN 9:\n  cudnnMultiHeadAttnForward\n", said)
        self.assertNotIn("Run:", said)

        runtime = self.library("libcudart.so.8.0", "cudaFree() {}")
        self.compile("old", "int main() { cudnnGetVersion(); cudaFree(); }", cudnn, runtime)
        self.assertIn("cannot load without libcudart.so.8.0", self.doctor("old", status=1))

    def test_says_why_there_is_no_real_cudnn_to_run_on(self):
        self.compile("old", CALLS % 7605, self.fake_cudnn("libcudnn.so.7"))
        for named, cause in (
            ("absent", "'absent', which does not exist"),
            (self.cache, "there is no libcudnn.so.N in it"),
            (self.library("libother.so", "f() {}"), "is not cuDNN"),
        ):
            with self.subTest(cause):
                said = self.doctor("old", status=1, DNNSHIM_CUDNN=named)
                self.assertIn(cause, said)
                self.assertNotIn("Run:", said)
        for needs_none in ({"DNNSHIM_ENGINES": "cuda"}, {"DNNSHIM_DEVICE": "cpu"}):
            self.assertIn("Run:", self.doctor("old", DNNSHIM_CUDNN="absent", **needs_none))
        self.assertIn("DNNSHIM_DEVICE", self.doctor("old", status=2, DNNSHIM_DEVICE="gup"))

    def opener(self, path, names):
        strings = "".join(f'"{name}",' for name in names)
        source = f"const char* names[] = {{{strings}}}; void* f(int i) {{ dlopen(names[i], 1); }}"
        return self.library(path, "#include <dlfcn.h>\n" + source, "-ldl")

    def test_sees_dlopen_by_soname_or_by_a_table_of_functions(self):
        self.assertIn("needs cuDNN 6\n", self.doctor(self.opener("a.so", ["libcudnn.so.6"])))
        with TABLE.open() as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        self.opener("b.so", {row["name"] for row in rows if "8.9" in row["versions"]})
        self.assertIn("needs cuDNN 8\n  b.so opens cuDNN", self.doctor("b.so", status=1))
        both = {row["name"] for row in rows if "8.9" in row["versions"] or "9." in row["versions"]}
        for more, majors, status in (
            ([], "8 or 9", 1),
            (["CUDNN_ATTR_ENGINE_GLOBAL_INDEX failed"], "8", 1),
            (["CUDNN_ATTR_ENGINECFG_WORKSPACE_SIZE failed"], "9", 0),
        ):
            said = self.doctor(self.opener("xla.so", [*both, *more]), status=status)
            self.assertIn(f"needs cuDNN {majors}\n", said)
        self.opener("c.so", ["cudnnCreate", "is libcudnn.so.6 there?"])
        self.assertIn("not linked to cuDNN", self.doctor("c.so"))
        self.opener("d.so", ["libcudnn.so.7", "CUDNN_LOGDEST_DBG"])
        self.assertIn("has cuDNN built in", self.doctor("d.so", status=1))

    def test_takes_a_wheel_or_an_environment(self):
        _, site = self.environment()
        self.opener(site / "package/core.so", ["libcudnn.so.8", "cudnnCreate"])
        said = self.doctor("env")
        self.assertIn("needs cuDNN 8\n", said)
        self.write(
            "SCRIPT", "import ctypes; exit(ctypes.CDLL('libcudnn.so.8').cudnnGetVersion() != 8907)"
        )
        self.assert_advice_works(said)

        wheel = self.folder / "package-1-py3-none-any.whl"
        shutil.move(shutil.make_archive(self.folder / "package", "zip", site), wheel)
        self.assertIn("needs cuDNN 8\n  package/core.so opens", self.doctor(wheel))
        self.assertEqual(list(self.cache.glob("partial-*")), [])
        wheel.write_bytes(wheel.read_bytes()[:300])
        self.assertIn("could not be unpacked", self.doctor(wheel, status=2))

    def test_knows_what_has_nothing_to_do_with_cudnn(self):
        self.assertIn("not linked to cuDNN", self.doctor(self.tool))
        self.assertIn("not a readable", self.doctor(self.write("notes.txt", "cudnn"), status=2))


if __name__ == "__main__":
    main()
