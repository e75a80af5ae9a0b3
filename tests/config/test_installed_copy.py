"""Intaglio as people install it: away from the checkout, without the developers' packages, with the network off."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.installation import environment, isolated
from tests.standard import ROOT

pytestmark = pytest.mark.system
UV = shutil.which("uv", path=os.pathsep.join([str(ROOT / ".tools" / "bin"), os.environ["PATH"]]))


def run(*command, cwd, **settings):
    done = subprocess.run(command, cwd=cwd, env=environment(**settings), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """A repository of the working tree, and an environment with only what Intaglio says that it needs."""
    if not (UV and shutil.which("git")):
        pytest.skip("uv or git is not installed")
    if not isolated("true"):
        pytest.skip("A network namespace cannot be made here (it takes unshare and iproute2)")
    place = tmp_path_factory.mktemp("installed")
    source = place / "source"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    git = [
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "commit.gpgsign=false",
    ]
    for step in (["init"], ["add", "."], ["commit", "--message", "The working tree"]):
        run(*git, *step, cwd=source)
    needs = ["sync", "--frozen", "--no-dev", "--no-install-project", "--python", sys.executable]
    run(UV, *needs, "--no-compile-bytecode", cwd=source, UV_PROJECT_ENVIRONMENT=str(place / "environment"))
    return place


def wheel(place):
    run(UV, "build", "--wheel", "--out-dir", place, cwd=place / "source")
    return next(place.glob("*.whl"))


def git_url(place):
    return f"git+{(place / 'source').as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_does_both_main_jobs_with_the_network_off(place, package, tmp_path):
    programs = place / "environment" / "bin"
    run(
        UV,
        "pip",
        "install",
        "--python",
        programs / "python",
        "--reinstall-package=intaglio",
        package(place),
        cwd=place,
    )

    jobs = isolated(sys.executable, "-m", "tests.main_jobs", programs / "intaglio", tmp_path)
    # The second copy takes the first one's compiled kernels, which Numba knows by the hash of their source.
    settings = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": "", "NUMBA_CACHE_DIR": str(place / "kernels")}
    done = json.loads(run(*jobs, cwd=ROOT, **settings))
    assert (done["interfaces"], done["style"]) == (["lo"], 200)
    assert done["concept_count"] == 2**4  # Each of four documents fails a check of its own.
    assert done["log10_lr"] > 0
    assert "likelihood ratio" in done["report"].lower()
    assert "traceback" not in (tmp_path / "data.log").read_text().lower()
