"""dnnshim-nd4j as a user meets it. Argument: the program."""

import sys
import unittest
from pathlib import Path

from program import SKIPPED, ProgramTest

try:
    import numpy as np
except ImportError:
    print("NumPy is not installed")
    sys.exit(SKIPPED)

POOL = "iargs=2,2,2,2,0,0,1,1,0"


class Nd4jCommand(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.x = np.arange(16, dtype=np.float32).reshape(1, 1, 4, 4)
        self.save(x=self.x)

    def save(self, **arrays: np.ndarray) -> None:
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)

    def load(self, name: str) -> np.ndarray:
        return np.load(self.folder / f"{name}.npy")

    def test_keeps_the_type_of_a_file_in_either_order(self) -> None:
        for dtype in ("<f2", "<f4", ">f4", "<f8"):
            for order in "CF":
                self.save(x=np.array(self.x, dtype=dtype, order=order))
                self.output_of("maxpool2d", POOL, "in=x.npy", "out=y.npy")
                self.assertEqual(self.load("y").tolist(), [[[[5, 7], [13, 15]]]])
                self.assertEqual(self.load("y").itemsize, np.dtype(dtype).itemsize)

    def test_writes_each_gradient(self) -> None:
        self.save(w=np.full((4, 4, 1, 1), 3, "f"), b=np.zeros(1, "f"), dy=np.full([1] * 4, 2, "f"))
        arguments = ["conv2d_bp", "iargs=4,4,1,1,0,0,1,1,0", "in=x.npy,w.npy,b.npy,dy.npy"]
        self.assertEqual(self.output_of(*arguments).split(), ["1x1x4x4", "4x4x1x1", "1"])
        self.output_of(*arguments, "out=dx.npy,dw.npy,db.npy")
        np.testing.assert_array_equal(self.load("dx"), np.full((1, 1, 4, 4), 6))
        np.testing.assert_array_equal(self.load("dw").ravel(), 2 * self.x.ravel())
        self.assertEqual(self.load("db").tolist(), [2])

    def test_converts_on_request(self) -> None:
        self.save(mean=np.array([1]), variance=np.array([3.0]))
        arguments = ["batchnorm", "iargs=0,0,1", "targs=1", "in=x.npy,mean.npy,variance.npy"]
        self.refuses([*arguments, "out=y.npy"], "batchnorm", "mean.npy", "'i8'", "type=f32")
        self.output_of(*arguments, "out=y.npy", "type=bf16")
        np.testing.assert_array_equal(self.load("y"), (self.x - 1) / 2)

    def test_takes_booleans_and_extents(self) -> None:
        self.save(b=np.ones(1, "f"), extents=np.array([1, 1, 4, 4]), w=np.full([1] * 4, 2, "f"))
        self.output_of("biasadd", "bargs=True", "in=x.npy,b.npy", "out=y.npy")
        np.testing.assert_array_equal(self.load("y"), self.x + 1)
        self.refuses(["biasadd", "bargs=yes", "in=x.npy,b.npy"], "'yes'", "true, false")
        unit = "iargs=1,1,1,1,0,0,1,1,0"
        self.output_of("deconv2d_tf", unit, "in=extents.npy,w.npy,x.npy", "out=y.npy")
        np.testing.assert_array_equal(self.load("y"), 2 * self.x)

    def test_takes_an_empty_batch(self) -> None:
        self.save(x=self.x[:0])
        self.output_of("maxpool2d", POOL, "in=x.npy", "out=y.npy")
        self.assertEqual(self.load("y").shape, (0, 1, 2, 2))

    def test_takes_lists_as_people_write_them(self) -> None:
        for words in (["iArgs=[2, 2, 2, 2, 0, 0, 1, 1, 0]"], ["iargs=2,2,", "2,2,", "0,0,1,1,0"]):
            self.assertEqual(self.output_of("maxpool2d", "in=x.npy", *words, "targs="), "1x1x2x2\n")

    def test_names_what_is_wrong_and_writes_nothing(self) -> None:
        self.save(flat=self.x.ravel())
        (self.folder / "y.npy").write_text("kept")
        for line, words in {
            f"pool {POOL} in=x.npy": ["'pool'", "maxpool2d"],
            f"{POOL} in=x.npy": ["op comes first"],
            "maxpool2d iargs=2,2,1,1 in=x.npy": ["maxpool2d", "4 integer arguments", "9 to 11"],
            f"maxpool2d {POOL},1.5 in=x.npy": ["maxpool2d", "iargs", "'1.5'", "index 9"],
            f"maxpool2d {POOL},{2**63} in=x.npy": [str(2**63), "64 bits"],
            f"maxpool2d {POOL},,0 in=x.npy": ["iargs", "empty item"],
            f"maxpool2d {POOL} {POOL} in=x.npy": ["iargs", "twice"],
            f"maxpool2d {POOL} input=x.npy": ["'input=x.npy'", "usage"],
            f"maxpool2d {POOL} in=flat.npy": ["maxpool2d", "x (input 0) has rank 1"],
            f"maxpool2d {POOL} in=none.npy": ["'none.npy'", "No such file"],
            f"maxpool2d {POOL} in=y.npy": ["'y.npy'", "not a .npy file"],
            f"maxpool2d {POOL} in=x.npy type=int": ["'int'", "f32"],
        }.items():
            with self.subTest(line):
                self.refuses([*line.split(), "out=y.npy"], *words)
        self.refuses(["maxpool2d", POOL, "in=x.npy", "out=y.npy,z.npy"], "2 files", "has 1")
        self.assertEqual((self.folder / "y.npy").read_text(), "kept")
        self.assertEqual(len(list(self.folder.iterdir())), 3)


if __name__ == "__main__":
    ProgramTest.program = Path(sys.argv.pop(1)).resolve()
    unittest.main()
