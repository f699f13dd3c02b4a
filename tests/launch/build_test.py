"""dnnshim build, on build files of the kinds that old programs have. Argument: the build folder."""

import shutil
import signal
import unittest

from workplace import NVCC, PROGRAMS, Workplace, main

VERSION = """#include <cudnn.h>
#include <stdio.h>
int main(void) { printf("%d %d\\n", CUDNN_MAJOR, (int)cudnnGetVersion()); return 0; }
"""
ECHO = '#!/bin/sh\nfor word; do echo "[$word]"; done\n'


class HostCompilers(Workplace):
    def test_each_dialect_leaves_a_program_that_runs_without_the_cache(self):
        self.write("old one.c", VERSION)
        self.write("Makefile", "old:\n\t$(CC) 'old one.c' -o old -lcudnn\n")
        for major, version in {4: 4007, 5: 5110, 6: 6021, 7: 7605, 8: 8907, 9: 92900}.items():
            self.assertEqual(self.build(major, "make", "-sB"), "")
            shutil.rmtree(self.cache)
            self.assertEqual(self.call("./old"), f"{major} {version}\n")

    def test_the_drop_in_beats_a_real_cudnn_that_the_build_names(self):
        self.write("real/cudnn.h", "#error the real one")
        self.fake_cudnn("real/libcudnn.so.8")
        self.write("old.c", VERSION)
        command = f"{shutil.which('cc')} -Ireal -isystem $CUDNN_PATH/include old.c"
        said = self.build(8, "sh", "-c", f"{command} real/libcudnn.so.8 -lcudnn_cnn_infer; " * 2)
        self.assertEqual(said.count("in place of 'real/libcudnn.so.8'"), 1)
        self.assertEqual(self.call("./a.out", LD_LIBRARY_PATH="real"), "8 8907\n")

    def test_other_arguments_arrive_as_they_are(self):
        compiler = self.write("my tools/gcc", ECHO)
        words = ["-std=c++11", '-DA="b  c"', "", "it's.cpp", "$x `y`", "-lcudnn_mine", "--help"]
        got = self.build(7, "sh", "-c", '$CC "$@"', "sh", *words, CC=compiler)
        self.assertIn("".join(f"[{word}]\n" for word in words), got)
        self.assertEqual(self.build(7, compiler, "--version"), "[--version]\n")
        self.assertEqual(self.build(7, compiler, "a.o", "-lm"), "[a.o]\n[-lm]\n")

    def test_7_0_has_the_epsilon_that_programs_used_as_a_default(self):
        self.write("real/cudnn_version.h", "#error the real one")
        source = VERSION.replace('"%d %d', '"%g %d').replace("MAJOR", "BN_MIN_EPSILON")
        self.write("a.c", "#include <cudnn_version.h>\n" + source)
        for cudnn, printed in (("7.0", "1e-05"), ("7", "0"), ("7.6.5", "0"), ("6.0", "1e-05")):
            self.build(cudnn, "cc", "-Ireal", "a.c", "-lcudnn")
            self.assertEqual(self.call("./a.out").split()[0], printed)

    def test_an_early_7_describes_rnn_matrices_as_flat(self):
        for cudnn, printed in (("7.0", "6 1\n"), ("7.1", "3 2\n"), ("7", "3 2\n")):
            self.build(cudnn, "cc", PROGRAMS / "rnn_matrix.c", "-lcudnn")
            self.assertEqual(self.call("./a.out", DNNSHIM_DEVICE="cpu"), printed)

    def test_it_ends_as_its_command_does(self):
        self.build(7, "sh", "-c", "exit 42", status=42)
        self.build(7, "sh", "-c", "kill $$", status=-signal.SIGTERM)
        self.assertIn("'absent' cannot be started", self.build(7, "absent", status=127))
        self.assertIn("from 4 to 9", self.build(3, "true", status=2))
        self.assertIn("--cudnn 7 -- make", self.call(self.tool, "build", "make", status=2))

    def test_it_writes_only_to_its_cache(self):
        before = sorted(self.top.rglob("*"))
        self.build(7, "true", HOME=self.folder)
        after = [path for path in self.top.rglob("*") if self.cache not in path.parents]
        self.assertEqual(sorted(after), before)

    def test_one_inside_another_takes_the_inner_dialect(self):
        self.write("old.c", VERSION)
        self.build(7, self.tool, "build", "--cudnn=5", "sh", "-c", "$CC old.c -lcudnn")
        self.assertEqual(self.call("./a.out"), "5 5110\n")


@unittest.skipIf(NVCC is None, "there is no nvcc")
class Nvcc(Workplace):
    def test_a_cmake_folder_with_dead_architectures_builds_later_with_plain_make(self):
        self.write("old.cu", VERSION)
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 2.8.12)\nproject(old)\nfind_package(CUDA REQUIRED)\n"
            "list(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_20,code=sm_20)\n"
            "find_library(CUDNN cudnn HINTS ${CUDA_TOOLKIT_ROOT_DIR}/lib64)\n"
            "cuda_add_executable(old old.cu)\ntarget_link_libraries(old ${CUDNN})\n",
        )
        # FindCUDA itself cannot build in a folder with a quote.
        self.folder = self.folder.rename(self.top / "with spaces")
        self.build(6, "cmake", "-S.", "-Bout")
        self.call("make", "-C", "out")
        self.assertEqual(self.call("out/old"), "6 6021\n")

    def test_a_cmake_project_in_the_cuda_language(self):
        self.write("old.cu", VERSION)
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.18)\nset(CMAKE_CUDA_ARCHITECTURES 35)\n"
            "project(old CUDA)\nadd_executable(old old.cu)\ntarget_link_libraries(old cudnn)\n",
        )
        # CMake links it with nvcc's host compiler, which the user may have chosen.
        for variables in ({}, {"CUDAHOSTCXX": shutil.which("g++")}):
            out = self.cache / f"out{len(variables)}"
            self.build(8, "cmake", "-S.", f"-B{out}", **variables)
            self.call("make", "-C", out)
            self.assertEqual(self.call(out / "old"), "8 8907\n")

    def test_a_makefile_that_names_nvcc_by_its_path_and_links_with_it(self):
        self.write("old.cu", VERSION)
        self.write(
            "Makefile",
            f"CUDA_PATH := /usr/local/cuda-7.5\nold:\n\t{NVCC} -arch=sm_30 -c old.cu\n"
            "\t$(CUDA_PATH)/bin/nvcc -ccbin $(CXX) -arch=sm_30 old.o -o old -lcudnn"
            " $(addprefix -Xlinker ,$(LDFLAGS)) -lnvToolsExt\n",
        )
        self.assertRegex(self.build(5, "make", "-s"), r"\Adnnshim: replaced sm_30, [^\n]*\n\Z")
        self.assertEqual(self.call("./old"), "5 5110\n")

    def test_only_a_file_that_includes_thrust_gets_a_later_standard(self):
        self.write("old.cpp", "#include <cuda_runtime.h>\nvoid f() throw(int);\n")
        self.assertEqual(self.build(7, "c++", "-w", "-std=c++11", "-c", "old.cpp"), "")
        self.write("host.cpp", "#include <thrust/version.h>\n#include <thrust/pair.h>\n")
        self.build(7, "c++", "-std=gnu++11", "-c", "host.cpp")
        self.write("device.cu", "#include <thrust/device_ptr.h>\n")
        self.build(7, "nvcc", "-std", "c++11", "-c", "device.cu")

    def test_a_file_can_still_configure_the_toolkit(self):
        self.write(
            "threads.cpp",
            "#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n#include <cuda_runtime.h>\n"
            "void clear(void* data) { cudaMemset(data, 0, 4); }\n",
        )
        self.build(7, "c++", "-c", "threads.cpp")
        self.assertIn("cudaMemset_ptds", self.call("nm", "threads.o"))
        self.write(
            "own.cu",
            "#define __CUDA_NO_HALF_OPERATORS__\n#include <cuda_fp16.h>\n"
            "__device__ half operator+(const half& a, const half&) { return a; }\n",
        )
        self.build(7, "nvcc", "-c", "own.cu")


if __name__ == "__main__":
    main()
