"""Nobody waits for a library that they do not use, or for a kernel that an idle worker could have compiled."""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from numba.extending import is_jitted

import intaglio
from intaglio.fingerprints import made_up_print
from intaglio.images import png
from intaglio.rehearsal import REHEARSALS
from tests.installation import environment

HEAVY = {"celery", "django", "matplotlib", "numba", "numpy", "onnxruntime", "openpyxl", "PIL", "pyhanko"}
HEAVY |= {"pypdfium2", "scipy", "scipy.stats", "skimage", "sklearn", "typst"}
COMMAND = "from config.cli import main; main({!r}, standalone_mode=False)"
PAGES = "from config import startup; startup.load(); import config.processes, config.urls"


@pytest.mark.parametrize(
    ("code", "needed"),
    [
        (COMMAND.format(["--help"]), ""),
        (COMMAND.format(["checklist", "table.csv"]), "numpy"),
        (COMMAND.format(["lattice", "table.csv"]), "numpy numba scipy"),  # Numba itself imports SciPy.
        (COMMAND.format(["fourier", "print.png"]), "numpy PIL scipy skimage"),
        (COMMAND.format(["fingerprint", "print.png"]), "numpy PIL scipy onnxruntime"),
        (PAGES, "django celery numpy PIL"),
    ],
    ids=["help", "checklist", "lattice", "fourier", "fingerprint", "pages"],
)
def test_only_the_libraries_that_it_needs_are_loaded(tmp_path, code, needed):
    (tmp_path / "table.csv").write_text("id,a,b\n1,1,0\n2,0,1\n")
    (tmp_path / "print.png").write_bytes(png(made_up_print(1).grey, 500))
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment(INTAGLIO_DATA="data"), text=True)
    assert HEAVY & set(printed.splitlines()[-1].split()) <= set(needed.split())


def test_the_rehearsals_reach_every_kernel_that_python_calls():
    for _, rehearse in REHEARSALS:
        rehearse()
    root = Path(intaglio.__file__).parent
    kernels = [
        kernel
        for path in root.rglob("*.py")
        if re.search("@njit|@kernel", path.read_text())
        for kernel in vars(
            import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
        ).values()
        if is_jitted(kernel)
    ]
    inner = {name for kernel in kernels for name in kernel.py_func.__code__.co_names}
    assert [kernel for kernel in kernels if kernel.__name__ not in inner and not kernel.signatures] == []
