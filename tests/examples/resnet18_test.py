"""Holds dnnshim-resnet18 against PyTorch in float64. Argument: the program.

The weights are random, unless DNNSHIM_RESNET18_WEIGHTS names a safetensors file of float32 ones.
"""

import json
import os
import struct
import subprocess
import sys
import unittest
import zlib
from pathlib import Path

from program import SKIPPED, ProgramTest

try:
    import numpy as np
    import torch
    import torch.nn.functional as F
except ImportError:
    print("PyTorch is not installed")
    sys.exit(SKIPPED)

CLASSES = 12


class Weights:
    """Makes each tensor up when it is first asked for, or else takes it from a file."""

    def __init__(self, path: str | None) -> None:
        self.random = np.random.default_rng(18)
        self.arrays: dict[str, np.ndarray] = {}
        if not path:
            return
        data = Path(path).read_bytes()
        start = 8 + int.from_bytes(data[:8], "little")
        for name, entry in json.loads(data[8:start]).items():
            if entry.get("dtype") == "F32":
                first, end = (start + offset for offset in entry["data_offsets"])
                self.arrays[name] = np.frombuffer(data[first:end], "<f4").reshape(entry["shape"])

    def get(self, name: str, *shape: int) -> torch.Tensor:
        if name not in self.arrays:
            values = self.random.random(shape, np.float32) - 0.5
            positive = name.endswith(("running_var", "weight")) and len(shape) == 1
            self.arrays[name] = values + 1 if positive else values * 4 / values[0].size ** 0.5
        return torch.tensor(self.arrays[name].astype("f8"))

    def file_bytes(self, **changes: dict[str, object]) -> bytes:
        header: dict[str, dict[str, object]] = {"__metadata__": {"note": 'a "quote" \u00e9'}}
        parts, end = [], 0
        for name, array in self.arrays.items():
            parts.append(array.astype("<f4").tobytes())
            offsets = [end, end := end + len(parts[-1])]
            header[name] = {"dtype": "F32", "shape": array.shape, "data_offsets": offsets}
        for name, change in changes.items():
            header.setdefault(name, {}).update(change)
        text = json.dumps(header).encode()
        return b"".join([struct.pack("<Q", len(text)), text, *parts])


def logits_of(weights: Weights, pixels: np.ndarray) -> np.ndarray:
    def layer(x: torch.Tensor, conv: str, norm: str, k: int, size: int, step: int) -> torch.Tensor:
        w = weights.get(f"{conv}.weight", k, x.shape[1], size, size)
        parts = ("running_mean", "running_var", "weight", "bias")
        x = F.conv2d(x, w, stride=step, padding=size // 2)
        return F.batch_norm(x, *(weights.get(f"{norm}.{part}", k) for part in parts))

    normal = (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    x = torch.tensor(normal).permute(2, 0, 1)[None]
    x = F.max_pool2d(layer(x, "conv1", "bn1", 64, 7, 2).relu(), 3, 2, 1)
    for stage in range(4):
        for block in range(2):
            name, k = f"layer{stage + 1}.{block}", 64 << stage
            step = 2 if stage > 0 and block == 0 else 1
            y = layer(x, f"{name}.conv1", f"{name}.bn1", k, 3, step).relu()
            if step == 2:
                x = layer(x, f"{name}.downsample.0", f"{name}.downsample.1", k, 1, step)
            x = (x + layer(y, f"{name}.conv2", f"{name}.bn2", k, 3, 1)).relu()
    w, b = weights.get("fc.weight", CLASSES, 512), weights.get("fc.bias", CLASSES)
    return F.linear(x.mean((2, 3)), w, b)[0].numpy()


def ppm_bytes(pixels: np.ndarray) -> bytes:
    return b"P6\n# a comment\n%d %d\n255\n" % pixels.shape[1::-1] + pixels.tobytes()


def png_bytes(pixels: np.ndarray) -> bytes:
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    header = struct.pack(">IIBBBBB", *pixels.shape[1::-1], 8, 2, 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + rows, b"IEND"]
    framed = [struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def jpeg_bytes(blocks: np.ndarray, height: int, width: int, orientation: int) -> bytes:
    """Grey, with one value for each 8 x 8 block, which JPEG holds without loss."""
    bits = ""
    for step in np.diff(blocks.ravel(), prepend=128).tolist():
        size = abs(step).bit_length()
        digits = f"{step if step > 0 else step + (1 << size) - 1:0{size}b}" if step else ""
        bits += f"{size:04b}{digits}0"
    bits += "1" * (-len(bits) % 8)
    scan = int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0")
    segments = {
        0xE1: b"Exif\0\0MM" + struct.pack(">HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0),
        0xDB: bytes([0] + [8] * 64),
        0xC0: struct.pack(">BHH4B", 8, height, width, 1, 1, 0x11, 0),
        0xC4: bytes([0, 0, 0, 0, 12, *[0] * 12, *range(12), 0x10, 1, *[0] * 16]),
        0xDA: bytes([1, 1, 0, 0, 63, 0]),
    }
    framed = [struct.pack(">BBH", 255, key, len(data) + 2) + data for key, data in segments.items()]
    return b"\xff\xd8" + b"".join(framed) + scan + b"\xff\xd9"


class ResNet18(ProgramTest):
    @classmethod
    def setUpClass(cls) -> None:
        # A shorter side of 235 is cut, but not scaled.
        coarse = np.random.default_rng(1).integers(0, 256, (47, 60, 3), np.uint8)
        cls.pixels = coarse.repeat(5, 0).repeat(5, 1)
        cls.weights = Weights(os.environ.get("DNNSHIM_RESNET18_WEIGHTS"))
        cls.wanted = logits_of(cls.weights, cls.pixels[6:230, 38:262])
        cls.stored = cls.weights.file_bytes()

    def setUp(self) -> None:
        super().setUp()
        (self.folder / "weights").write_bytes(self.stored)
        (self.folder / "image").write_bytes(ppm_bytes(self.pixels))

    def expect_logits(self, wanted: np.ndarray, *options: str) -> list[str]:
        lines = self.output_of("weights", "image", "--logits=out", *options).splitlines()
        error = np.abs(np.loadtxt(self.folder / "out") - wanted).max() / np.ptp(wanted)
        print(f"the logits differ by {error:.1e} of their range")
        self.assertLessEqual(error, 1e-4)
        return lines

    def need(self, library: str) -> None:
        if f"without {library}" in self.launch("weights", "image", "--labels=none").stderr:
            self.skipTest(f"it was built without {library}")

    def test_agrees_with_pytorch_and_names_the_best_five(self) -> None:
        names = {str(i): f"\u00e9tude {i}" for i in reversed(range(len(self.wanted)))}
        (self.folder / "labels").write_text(json.dumps({"depths": [2, 2], "id2label": names}))
        lines = self.expect_logits(self.wanted, "--labels", "labels")
        best = [names[str(i)] for i in np.argsort(-self.wanted)[:5]]
        self.assertEqual([line.split("  ")[-1] for line in lines], best)

    @unittest.skipUnless(subprocess.getoutput("nvidia-smi -L").startswith("GPU"), "there is no GPU")
    def test_agrees_on_a_gpu(self) -> None:
        self.device = "cuda"
        self.expect_logits(self.wanted)

    def test_scales_a_png(self) -> None:
        # Halved, a ramp with two pixels of each value has one of each.
        across = np.broadcast_to((np.arange(470) // 2).astype(np.uint8)[:, None], (470, 470, 3))
        (self.folder / "image").write_bytes(png_bytes(np.ascontiguousarray(across)))
        self.need("libpng")
        self.expect_logits(logits_of(self.weights, across[:224, 12:460:2]))

    def test_turns_a_jpeg_upright(self) -> None:
        blocks = np.random.default_rng(2).integers(0, 256, (38, 30))
        (self.folder / "image").write_bytes(jpeg_bytes(blocks, 300, 235, orientation=6))
        self.need("libjpeg")
        upright = np.rot90(blocks.repeat(8, 0).repeat(8, 1)[:300, :235], -1)
        self.expect_logits(logits_of(self.weights, upright[6:230, 38:262, None]))

    def test_names_what_is_wrong_with_a_file(self) -> None:
        def changed(name: str, **change: object) -> bytes:
            return self.weights.file_bytes(**{name: change})

        for name, content, words in [
            ("weights", b"PK\3\4 a zip file", ["not a safetensors file"]),
            ("weights", struct.pack("<Q", 1 << 63) + b"{}", ["header of 9223372036854775808"]),
            ("weights", struct.pack("<Q", 2) + b"{}", ["no tensor conv1.weight"]),
            ("weights", struct.pack("<Q", 10**6 + 5) + b'{"a":' + b"[" * 10**6, ["damaged JSON"]),
            ("weights", self.stored[:30000], ["cut off"]),
            ("weights", changed("conv1.weight", shape=[64, 3, 3, 3]), ["64x3x3x3", "64x3x7x7"]),
            ("weights", changed("conv1.weight", dtype="I8"), ["conv1.weight", "I8", "F32"]),
            ("weights", changed("conv1.weight", data_offsets=[8, 0]), ["data_offsets"]),
            ("weights", changed("layer1.2.conv1.weight"), ["deeper"]),
            ("image", b"GIF89a", ["not a JPEG, PNG or binary PPM"]),
            ("image", b"P6 99999 99999 255 ", ["99999 x 99999", "268435456"]),
            ("image", b"P6 9 9 255 short", ["cut off"]),
            ("image", b"\xff\xd8\xff", ["JPEG"]),
            ("image", png_bytes(self.pixels)[:999], ["PNG"]),
        ]:
            with self.subTest(words):
                (self.folder / "bad").write_bytes(content)
                files = ["bad", "image"] if name == "weights" else ["weights", "bad"]
                self.refuses([*files], "'bad'", *words)
        self.refuses(["weights"], "usage")
        self.refuses(["weights", "none"], "'none'", "No such file")
        (self.folder / "labels").write_text("cat\r\ndog\r\n")
        self.refuses(["weights", "image", "--labels=labels"], "2 names", "classes")


if __name__ == "__main__":
    ProgramTest.program = Path(sys.argv.pop(1)).resolve()
    unittest.main()
