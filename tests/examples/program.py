"""What the tests of the example programs have in common."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EMULATOR = os.environ.get("DNNSHIM_TEST_EMULATOR", "").split()
SKIPPED = 77


class ProgramTest(unittest.TestCase):
    program: Path
    device = "cpu"

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def launch(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        environment = {**os.environ, "DNNSHIM_DEVICE": self.device}
        command = [*EMULATOR, self.program, *arguments]
        return subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=600
        )

    def output_of(self, *arguments: str | Path) -> str:
        result = self.launch(*arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def refuses(self, arguments: list[str | Path], *words: str) -> None:
        result = self.launch(*arguments)
        self.assertEqual((result.returncode, result.stdout), (2, ""), result.stderr)
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
        for word in words:
            self.assertIn(word, result.stderr)
