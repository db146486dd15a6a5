"""The kernel cache, tried on a copy of the compiler with two small kernels of its own."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from running import ROOT

from termchurn.corpus.kernels.words import translate

CALLER = """
from termchurn.sums.kernels.constants import STEP
from termchurn.native import kernel

@kernel
def advance(value: int) -> int:
    return value + STEP
"""
PROGRAM = """
import logging, sys
logging.basicConfig(level=logging.INFO)
from termchurn.sums.kernels.caller import advance
print(advance(1), "numba" in sys.modules)
"""


def test_kernels_compile_once_and_again_when_a_constant_changes_or_their_file_is_damaged(tmp_path):
    kernels = tmp_path / "termchurn" / "sums" / "kernels"
    for name in ("native", "sandbox"):
        shutil.copytree(ROOT / "src" / "termchurn" / name, tmp_path / "termchurn" / name)
    for path in (ROOT / "src" / "termchurn").glob("*.py"):
        shutil.copy(path, tmp_path / "termchurn")
    kernels.mkdir(parents=True)
    (kernels / "__init__.py").touch()
    (kernels / "caller.py").write_text(CALLER)
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "TERMCHURN_CACHE": str(tmp_path / "cache")}

    def three_at_once():
        options = {"env": environment, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes = [subprocess.Popen([sys.executable, "-B", "-c", PROGRAM], **options) for _ in range(3)]
        outputs, messages = zip(*(process.communicate() for process in processes), strict=True)
        return set(outputs), "".join(messages).count("Compiling")

    (kernels / "constants.py").write_text("STEP = 1")
    assert three_at_once() == ({"2 False\n"}, 1)
    assert three_at_once() == ({"2 False\n"}, 0)
    (kernels / "constants.py").write_text("STEP = 5")
    assert three_at_once() == ({"6 False\n"}, 1)
    for path in (tmp_path / "cache").glob("*.o"):
        os.truncate(path, path.stat().st_size // 2)
    assert three_at_once() == ({"6 False\n"}, 1)


@pytest.mark.parametrize("tokens", [np.zeros(4, np.int64), np.zeros(8, np.uint32)[::2], np.zeros((2, 2), np.uint32)])
def test_an_array_of_the_wrong_kind_never_reaches_machine_code(tokens):
    with pytest.raises(TypeError, match="tokens must be contiguous"):
        translate(tokens, np.zeros(1, np.uint32), np.zeros(4, np.uint32))


STRAYING = """
import numpy as np, pytest
from termchurn.corpus.kernels.words import gather_spans, translate

with pytest.raises(IndexError, match="translate"):
    translate(np.array([4], np.uint32), np.zeros(4, np.uint32), np.zeros(1, np.uint32))
# It stores 8 bytes at a time.
spans = np.zeros(8, np.uint8), np.array([0]), np.array([0, 3])
gather_spans(*spans, np.zeros(8, np.uint8))
with pytest.raises(IndexError, match="gather_spans"):
    gather_spans(*spans, np.zeros(7, np.uint8))
"""


def test_the_checked_build_catches_a_stray_index_and_a_wide_store():
    subprocess.run([sys.executable, "-c", STRAYING], env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, check=True)
