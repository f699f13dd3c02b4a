"""scripts/lint-shared, on small files of its own."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LINT = Path(__file__).resolve().parents[2] / "scripts/lint-shared"
QUESTIONS = [
    "if (p.op == Op::conv) f();",
    "return Op::relu != p.op;",
    "const bool b = p.op ==\n    Op::bias;",
    "if (p.pass == Pass::bwd) f();",
    "return conv_of(p).groups;",
    "return std::holds_alternative<PoolParams>(p.params);",
    "if (slot < kBias) f();",
    "switch (op.kind) { case DNNSHIM_OP_CONV: break; }",
]


def lint(name, text):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, name)
        file.parent.mkdir(parents=True)
        file.write_text(text)
        return subprocess.run([sys.executable, LINT, folder], capture_output=True, text=True)


class Lint(unittest.TestCase):
    def test_shared_code_may_not_ask(self):
        for question in QUESTIONS:
            with self.subTest(question):
                result = lint("ops/planner.cpp", question)
                self.assertEqual(result.returncode, 1)
                self.assertIn("ops/planner.cpp:1:", result.stderr)

    def test_code_of_an_op_may(self):
        text = "\n".join(QUESTIONS)
        rewrite = 'const Rewrite kNew{"new", {Op::conv}, applies, expand};'
        self.assertEqual(lint("core/defs/new.cpp", text).returncode, 0)
        self.assertEqual(lint("ops/lower/new.cpp", text + rewrite).returncode, 0)
        self.assertEqual(lint("ops/lower/new.cpp", text).returncode, 1)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
