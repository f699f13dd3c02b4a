"""The drop-in's headers and libraries, beside the real ones where those are at hand.

Arguments: the build folder, the C compiler, the C++ compiler, nvcc.
"""

import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD, CC, CXX, NVCC = Path(sys.argv[1]), *sys.argv[2:5]
HERE = Path(__file__).resolve().parent
CACHE = Path(
    os.environ.get("DNNSHIM_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dnnshim"
)
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("DNNSHIM_")}
EMULATOR = os.environ.get("DNNSHIM_TEST_EMULATOR", "").split()
MAJORS = range(4, 10)
CLIENT = sorted(HERE.glob("*.c"))

# What the real headers want of the CUDA toolkit.
TOOLKIT = """#pragma once
#include <stddef.h>
#include <stdint.h>
#define __DRIVER_TYPES_H__
#define __LIBRARY_TYPES_H__
typedef struct CUstream_st* cudaStream_t;
typedef struct CUgraph_st* cudaGraph_t;
typedef enum libraryPropertyType_t { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL }
    libraryPropertyType;
"""


def ours(major):
    return BUILD / f"dnnshim/cudnn-{major}"


class DropIn(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        (self.folder / "toolkit").mkdir()
        for name in ("cuda_runtime", "cuda_runtime_api", "driver_types", "library_types"):
            text = TOOLKIT if name == "cuda_runtime" else "#include <cuda_runtime.h>\n"
            (self.folder / f"toolkit/{name}.h").write_text(text)

    def real(self, version):
        if EMULATOR:
            self.skipTest("the real libraries are for the build machine's processor")
        folder = Path("/usr/local/cuda") if version == "toolkit" else CACHE / "cudnn" / version
        if not (folder / "include/cudnn.h").exists():
            self.skipTest(f"{folder} has no cuDNN; see scripts/get-cudnns")
        return folder

    def call(self, *command, status=0, source=None, **variables):
        result = subprocess.run(
            command, cwd=self.folder, env=ENVIRONMENT | variables, input=source,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
        )  # fmt: skip
        self.assertEqual(result.returncode, status, result.stdout[-3000:])
        return result.stdout

    def build_client(self, include, lib, *flags, status=0):
        return self.call(
            CC, *CLIENT, "-w", f"-I{include}", "-Itoolkit", f"-L{lib}", *flags, "-lcudnn", "-lm",
            "-ldl", "-o", "client", status=status,
        )  # fmt: skip


class Headers(DropIn):
    def facts(self, include, expressions):
        lines = "".join(f'std::cout << "{e} " << {e} << "\\n";\n' for e in expressions)
        source = (
            f"#include <cudnn.h>\n#include <iostream>\n#include <typeinfo>\nint main() {{{lines}}}"
        )
        self.call(
            CXX, "-w", "-Itoolkit", f"-I{include}", "-xc++", "-", "-o", "facts", source=source
        )
        return dict(line.rsplit(" ", 1) for line in self.call("./facts").splitlines())

    def test_agree_with_the_real_ones(self):
        for version in ("7.6.5", "8.0.5", "8.1.0", "8.9.7", "9.2.1", "9.29.0", "toolkit"):
            with self.subTest(version=version):
                include = self.real(version) / "include"
                text = self.call(
                    CXX, "-E", "-P", "-dD", "-Itoolkit", f"-I{include}", "-xc++", "-",
                    source="#include <cudnn.h>",
                )  # fmt: skip
                major = int(re.search(r"define CUDNN_MAJOR (\d+)", text)[1])
                newest = (ours(major) / "include/cudnn.h").read_text()
                minor = re.search(r"define CUDNN_MINOR \d+", text)[0] + "\n"
                known = int(re.search(r"define CUDNN_MINOR (\d+)", newest)[1])
                if int(minor.split()[-1]) > known:
                    self.skipTest("the toolkit's cuDNN is newer than the tables")
                self.compare(include, major, text, same_release=minor in newest)

    def compare(self, include, major, text, same_release):
        # The names come from the real header, not from our tables.
        code = re.sub(r"^#.*", "", text, flags=re.M)
        functions = set(re.findall(r"\b(cudnn\w+)(?<!_t)\s*\(", code))
        values = set(re.findall(r"\bCUDNN_[A-Za-z0-9_]+", code))
        expressions = [f"typeid(decltype({name})).name()" for name in functions] + [*values]
        for body, name in re.findall(
            r"typedef struct[^{;]*\{((?:[^{}]|\{[^}]*\})*)\}\s*(cudnn\w+)", code
        ):
            fields = re.findall(r"(\w+)(?:\[\d+\])?;", re.sub(r"\{[^}]*\}", "", body))
            expressions += [f"sizeof({name})", *(f"offsetof({name},{field})" for field in fields)]
        self.assertGreater(len(functions), 180)
        self.assertGreater(len(expressions), 400)
        theirs, own = (self.facts(path, expressions) for path in (include, ours(major) / "include"))
        differing = [e for e in expressions if theirs[e] != own[e]]
        if not same_release:
            # Within a major, NVIDIA's own releases differ in their counts and their struct tags.
            tagged = re.compile("COUNTS?$|AlgoPerf|cudnnDebug|cudnnAlgorithm_t")
            differing = [
                e for e in differing if not tagged.search(e) and not tagged.search(theirs[e])
            ]
        self.assertEqual(differing, [])

    def test_compile_as_old_languages_and_inside_extern_c(self):
        use = "int f(void) { cudnnHandle_t h; return cudnnCreate(&h); }\n"
        for major in MAJORS:
            parts = sorted((ours(major) / "include").glob("*.h"))
            includes = "".join(f"#include <{part.name}>\n" for part in parts)
            strict = [
                "-pedantic-errors",
                "-Wall",
                "-Werror",
                "-fsyntax-only",
                f"-I{parts[0].parent}",
            ]
            self.call(CC, "-std=c89", *strict, "-xc", "-", source=includes + use)
            for standard in ("-std=c++98", "-std=c++17"):
                wrapped = f'extern "C" {{\n{includes}}}\n{use}'
                self.call(CXX, standard, *strict, "-xc++", "-", source=wrapped)
            self.assertEqual(len(parts), 9 if major >= 8 else 1)
            # Caffe's finder reads these as text.
            self.assertIn(f"#define CUDNN_MAJOR {major}\n", (ours(major) / "cudnn.h").read_text())

    def test_compile_under_nvcc(self):
        if not Path(NVCC).is_file():
            self.skipTest("there is no nvcc")
        for major in (4, 9):
            # Caffe defines this function itself.
            (self.folder / "k.cu").write_text(
                "#include <cudnn.h>\n"
                'inline const char* cudnnGetErrorString(cudnnStatus_t) { return ""; }\n'
                "int f() { cudnnHandle_t h; return cudnnCreate(&h); }\n"
            )
            self.call(NVCC, f"-I{ours(major)}/include", "-c", "k.cu", "-o", "k.o")
            self.assertIn(f"dnnshim{major}_cudnnCreate", self.call("nm", "k.o"))

    def test_do_not_link_with_the_real_library(self):
        lib = self.real("8.9.7") / "lib"
        output = self.build_client(ours(8) / "include", lib, status=1)
        self.assertIn("dnnshim8_cudnnCreate", output)


class Libraries(DropIn):
    def test_export_every_function_of_their_major_and_nothing_else(self):
        with (HERE.parent.parent / "tables/cudnn/functions.tsv").open() as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        for major in MAJORS:
            library = ours(major) / "lib64/libcudnn.so"
            version = f"libcudnn.so.{major}" if major < 9 else "DNNSHIM_CUDNN_9"
            names = {r["name"] for r in rows if re.search(rf"(^|,){major}\.", r["versions"])}
            wanted = names | {f"dnnshim{major}_{name}" for name in names} | {"dnnshimDropInDialect"}
            if major == 7:
                wanted |= {f"dnnshim7_early_cudnnCreate{k}Descriptor" for k in ("RNN", "CTCLoss")}
            exports = re.findall(r" T (\S+)", self.call("nm", "-D", "--defined-only", library))
            self.assertEqual(set(exports), {f"{name}@@{version}" for name in wanted})
            soname = version if major < 9 else "libdnnshim-cudnn.so.9"
            self.assertIn(f"soname: [{soname}]", self.call("readelf", "-d", library))

    def test_a_binary_built_on_the_real_library_runs_on_ours(self):
        for version, flags in (("7.6.5", []), ("8.9.7", []), ("8.9.7", ["-lcudnn_ops_infer"])):
            with self.subTest(version=version, flags=flags):
                real = self.real(version)
                self.build_client(real / "include", real / "lib", *flags)
                root = ours(version[0])
                path = f"{root}/lib64" + (f":{root}/sublibraries" if flags else "")
                output = self.call("./client", "cpu", LD_LIBRARY_PATH=path, DNNSHIM_DEVICE="cpu")
                self.assertIn("0 checks failed", output)
                tool = BUILD / "bin/dnnshim"
                advice = self.call(tool, "doctor", "client", DNNSHIM_CUDNN=str(self.real("9.2.1")))
                self.assertIn(f"needs cuDNN {version[0]}", advice)
                output = self.call("sh", "-c", advice.split("Run: ")[1], DNNSHIM_DEVICE="cpu")
                self.assertIn("0 checks failed", output)

    def test_each_problem_is_planned_once_in_the_math_of_its_dialect(self):
        for major in (7, 8):
            client = BUILD / f"tests/bin/dropin_client{major}"
            output = self.call(*EMULATOR, client, "cpu", DNNSHIM_DEVICE="cpu", DNNSHIM_LOG="1")
            planned = re.findall(r"dnnshim: (conv .*) ->", output)
            self.assertGreater(len(planned), 6)
            self.assertEqual(len(planned), len(set(planned)))
            self.assertEqual({"math=tf32" in line for line in planned}, {major == 8})

    def python(self, script, **variables):
        if EMULATOR:
            self.skipTest("Python cannot load a library for another processor")
        start = (
            "from ctypes import *\ndef ours(n):\n"
            f"    return CDLL(f'{BUILD}/dnnshim/cudnn-{{n}}/lib64/libcudnn.so', RTLD_GLOBAL)\n"
        )
        return self.call(sys.executable, "-c", start + script, **variables)

    def test_dialects_and_the_real_library_keep_to_themselves(self):
        for version in ("8.9.7", "9.2.1"):
            with self.subTest(version=version):
                output = self.python(
                    "libraries = [ours(7), ours(8), ours(9)]\n"
                    "for library in libraries:\n"
                    "    data = c_void_p()\n"
                    "    made = library.cudnnCreateSeqDataDescriptor(byref(data))\n"
                    "    refused = library.cudnnSetSeqDataDescriptor(data, *[c_size_t()] * 7)\n"
                    "    print('answers', library.cudnnGetVersion(), made, refused)",
                    DNNSHIM_CUDNN=str(self.real(version)),
                    LD_DEBUG="bindings",
                    LD_DEBUG_OUTPUT=version,
                )  # fmt: skip
                answers = re.findall("answers (.*)", output)
                self.assertEqual(answers, ["7605 0 3", "8907 0 3", "92900 0 2000"])
                trace = next(self.folder.glob(f"{version}.*")).read_text()
                bindings = re.findall(r"binding file (\S+) \[0\] to (\S+) .*`cudnn", trace)
                real = [target for source, target in bindings if f"/{version}/" in source]
                self.assertGreater(len(real), 5)
                self.assertEqual([target for target in real if "/dnnshim/cudnn-" in target], [])

    def test_attention_gives_back_the_dropout_descriptors_that_it_was_given(self):
        output = self.python(
            "library = ours(8)\n"
            "attention, *dropouts = [c_void_p() for _ in range(3)]\n"
            "library.cudnnCreateAttnDescriptor(byref(attention))\n"
            "[library.cudnnCreateDropoutDescriptor(byref(one)) for one in dropouts]\n"
            "print(library.cudnnSetAttnDescriptor(attention, 0, 1, c_double(1), 0, 0, 0, *dropouts,"
            " 4, 4, 4, 0, 0, 0, 0, 2, 2, 1, 1))\n"
            "got = [[c_void_p() for _ in range(n)] for n in (6, 2, 11)]\n"
            "print(library.cudnnGetAttnDescriptor(attention, *map(byref, sum(got, []))))\n"
            "print([one.value for one in got[1]] == [one.value for one in dropouts])",
            DNNSHIM_CUDNN=str(self.real("9.2.1")),
        )
        self.assertEqual(output, "0\n0\nTrue\n")

    def test_two_dialects_share_one_core_even_from_copied_folders(self):
        cores = [next((ours(major) / "lib64").glob("libcudnn_dnnshim.*")) for major in MAJORS]
        self.assertEqual(len({core.stat().st_ino for core in cores}), 1)
        for major in (5, 8):
            self.call("cp", "-a", ours(major), ".")
        output = self.python(
            "old, new = CDLL('cudnn-5/libcudnn.so'), CDLL('cudnn-8/lib/libcudnn.so')\n"
            "import os\nos.chdir('/')\n"
            "handle = c_void_p()\n"
            "print(old.cudnnCreate(byref(handle)), new.cudnnSetStream(handle, None),"
            " old.cudnnGetVersion(), new.cudnnGetVersion())\n"
            "print(*{line.split()[-1] for line in open('/proc/self/maps') if 'n_dnnshim' in line})",
            DNNSHIM_DEVICE="cpu",
        )
        core = self.folder.resolve() / "cudnn-5/lib64" / cores[0].name
        self.assertEqual(output, f"0 0 5110 8907\n{core}\n")

    def test_a_library_without_its_core_says_so_once(self):
        shutil.copy(ours(7) / "lib64/libcudnn.so.7", self.folder)
        script = (
            "library = CDLL('./libcudnn.so.7')\n"
            "print([library.cudnnCreate(byref(c_void_p())) for _ in range(2)])"
        )
        output = self.python(script, DNNSHIM_DEVICE="cpu")
        self.assertRegex(output, r"\Adnnshim: .*libcudnn_dnnshim.*is missing.*\n\[1, 1\]\n")
        found = self.python(script, DNNSHIM_DEVICE="cpu", LD_LIBRARY_PATH=str(ours(4) / "lib64"))
        self.assertEqual(found, "[0, 0]\n")

    def test_a_release_between_the_sampled_ones_is_asked_what_it_has(self):
        # An imagined 9.25, with one of the functions that the tables know from 9.29.
        shutil.copytree(BUILD / "standin/9.2", self.folder / "cudnn")
        source = (
            "unsigned long cudnnGetVersion(void) { return 92500; }\n"
            "int cudnnLongFFTCausalConv1dGetBufferSizes(int batch) { return batch != 42; }\n"
        )
        for name in ("libcudnn.so.9", "libcudnn_ext.so.9"):
            flags = ["-shared", "-fPIC", f"-Wl,-soname,{name}", f"-ocudnn/{name}"]
            self.call(CC, *flags, "-xc", "-", source=source)
        output = self.python(
            "print([ours(9).cudnnLongFFTCausalConv1dGetBufferSizes(42, *[0] * 6),"
            " ours(9).cudnnFFTCausalConv1dForward(*[0] * 9)])",
            DNNSHIM_CUDNN=str(self.folder / "cudnn"),
        )
        self.assertIn("[0, 3000]", output)
        self.assertIn("9.25.0 has no counterpart; a later cuDNN 9 has one", output)

    def test_a_call_with_no_counterpart_says_so_once(self):
        script = (
            "library = ours(8)\n"
            "print([library.cudnnBackendCreateDescriptor(0, None) for _ in range(3)])"
        )
        installed = str(self.real("7.6.5"))
        output = self.python(script, DNNSHIM_CUDNN=installed)
        self.assertIn("[9, 9, 9]", output)
        self.assertEqual(
            output.count("cudnnBackendCreateDescriptor: the installed cuDNN 7.6.5 has no"), 1
        )
        self.assertIn("cuDNN 9 has one", output)
        self.assertEqual(
            self.python(script, DNNSHIM_CUDNN=installed, DNNSHIM_QUIET="1"), "[9, 9, 9]\n"
        )

    def test_the_cpu_is_never_a_silent_default(self):
        output = self.python(
            "print(ours(7).cudnnCreate(byref(c_void_p())))", CUDA_VISIBLE_DEVICES="-1"
        )
        self.assertRegex(output, r"cudnnCreate: a GPU was asked for.*\n1\n")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
