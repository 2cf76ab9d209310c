import subprocess
import sys
from textwrap import dedent

KERNEL = """
    from typing import NamedTuple
    import numpy as np
    from bncore.jit import empty, kernel, prefetch
    from helper import step

    class Pair(NamedTuple):
        values: np.ndarray
        total: int

    @kernel(steps=len)
    def stepped(values):
        result, total = empty(len(values), np.int64), 0
        for i in range(len(values)):
            prefetch(values, i + 1000)
            result[i] = step(values[i])
            total += result[i]
        return Pair(result, total)
"""
HELPER = "from bncore.jit import inline\n@inline\ndef step(x): return x + {}\n"


def run(folder, code, step):
    (folder / "kernels.py").touch()
    if not (folder / "kernels.py").read_text():
        (folder / "kernels.py").write_text(dedent(KERNEL))
    (folder / "helper.py").write_text(HELPER.format(step))
    script = f"import sys, numpy as np; from kernels import stepped\n{dedent(code)}"
    return subprocess.check_output([sys.executable, "-Bc", script], cwd=folder, text=True).split()


def test_a_kernel_is_compiled_once_the_work_repays_it_and_never_from_stale_code(tmp_path):
    code = """
        small = stepped(np.array([255], np.uint8))
        print(small.total, type(small.values).__name__, "numba" in sys.modules)
        print(stepped(np.zeros(1_000_000, np.uint8)).total, "numba" in sys.modules)
    """
    assert run(tmp_path, code, step=1) == ["256", "ndarray", "False", "1000000", "True"]
    assert list(tmp_path.rglob("*.nbi"))
    assert run(tmp_path, code, step=2) == ["257", "ndarray", "False", "2000000", "True"]
