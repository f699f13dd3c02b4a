"""The wheel, built from the project's files and installed in a fresh environment.

Arguments: the build folder, then settings for CMake.
"""

import importlib.util
import os
import shutil
import sys

from workplace import BUILD, PROGRAMS, Workplace, main

ROOT = PROGRAMS.parents[2]
CONVOLVE = """
import ctypes, dnnshim
assert "cudnn" not in open("/proc/self/maps").read()
dnnshim.preload(7)
cudnn = ctypes.CDLL("libcudnn.so.7")
handle, data, filter, conv = objects = [ctypes.c_void_p() for _ in range(4)]
kinds = "", "TensorDescriptor", "FilterDescriptor", "ConvolutionDescriptor"
for kind, made in zip(kinds, objects):
    getattr(cudnn, "cudnnCreate" + kind)(ctypes.byref(made))
cudnn.cudnnSetTensor4dDescriptor(data, 0, 0, 1, 1, 1, 3)
cudnn.cudnnSetFilter4dDescriptor(filter, 0, 0, 1, 1, 1, 3)
cudnn.cudnnSetConvolution2dDescriptor(conv, 0, 1, 1, 1, 1, 1, 1, 0)
one, zero, x, w, y = [(ctypes.c_float * 3)(*v) for v in ([1], [0], [1, 2, 3], [1, 1, 1], [])]
cudnn.cudnnConvolutionForward(handle, one, data, x, filter, w, conv, 0, None, None, zero, data, y)
print(list(y), ctypes.CDLL("libcudnn.so").cudnnGetVersion())
"""


class Wheel(Workplace):
    def install(self):
        source = self.top / "source"
        source.mkdir()
        for name in ("CMakeLists.txt", "README.md", "pyproject.toml"):
            shutil.copy(ROOT / name, source)
        for name in ("cmake", "include", "nd4j", "python", "src"):
            shutil.copytree(ROOT / name, source / name)
        cached = {k: v for k, v in os.environ.items() if k.startswith("CCACHE_")}
        self.call(
            sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index",
            f"--config-settings=build-dir={source}/build",
            *(f"--config-settings=cmake.define.{setting[2:]}" for setting in sys.argv[2:]),
            source, **cached | {"CCACHE_BASEDIR": source},
        )  # fmt: skip
        shutil.rmtree(source)
        python, site = self.environment()
        shutil.copytree(BUILD / "standin/9.2", site / "nvidia/cudnn/lib")
        wheel = next(self.folder.glob("dnnshim-*-py3-none-linux_*.whl"))
        self.call(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", wheel)
        return python

    def test_gives_the_command_the_library_and_the_drop_in(self):
        python = self.install()
        self.tool = python.parent / "dnnshim"
        self.variables["DNNSHIM_DEVICE"] = "cpu"
        self.assertIn("1 passed", self.call(self.tool, "check", "conv x=2x3x9x9 w=4x3x3x3"))
        self.assertIn(
            "site-packages/nvidia/cudnn/lib/libcudnn.so.9", self.call(self.tool, "doctor")
        )
        self.assertEqual(self.call(python, "-c", CONVOLVE), "[3.0, 6.0, 5.0] 7605\n")

        prefix = self.call(python, "-c", "import dnnshim; print(dnnshim.PREFIX, end='')")
        program = ROOT / "tests/install/programs/convolve.c"
        self.call("cc", program, f"-I{prefix}/include", f"-L{prefix}/lib", "-ldnnshim")
        self.call("./a.out", LD_LIBRARY_PATH=f"{prefix}/lib")

        self.write("old.c", "#include <cudnn.h>\nint main() { return cudnnGetVersion() != 5110; }")
        self.build(5, "cc", "old.c", "-lcudnn")
        self.call("./a.out")
        version = "import ctypes; print(ctypes.CDLL('libcudnn.so.9').cudnnGetVersion() // 10000)"
        self.assertEqual(self.call(self.tool, "exec", "--cudnn=9", python, "-c", version), "9\n")

        self.assertIn(
            "ValueError", self.call(python, "-c", "import dnnshim; dnnshim.preload(3)", status=1)
        )
        self.fake_cudnn("libcudnn.so.8")
        late = "import ctypes, dnnshim; ctypes.CDLL('./libcudnn.so.8'); dnnshim.preload(8)"
        self.assertIn("already loaded", self.call(python, "-c", late, status=1))


if __name__ == "__main__":
    if importlib.util.find_spec("scikit_build_core") is None:
        print("skipped: scikit-build-core is not installed")
        sys.exit(77)
    main()
