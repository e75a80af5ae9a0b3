"""Every example in the manual runs, and gives what it shows. One whose fence says `needs=…` cannot run here."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from config.cli import main
from docs.examples import write_examples
from tests.installation import environment

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"^```(\w*)( needs=(?:clone|data|docker|torch))?\n(.*?)^```$", re.DOTALL | re.MULTILINE)
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def examples(page):
    found = FENCE.findall((ROOT / page).read_text())
    return [(language, text) for language, needs, text in found if not needs and language != "csv"]


def follow(*pages, **settings):
    """Do what the pages show, in order."""
    names = {}
    for page in pages:
        for language, text in examples(page):
            if language == "pycon":
                names = run_python(text, page, names)
            elif language == "console":
                run_commands(text)
            else:
                assert language == "sh", f"{page} has an example in {language!r}, which nothing runs"
                done = subprocess.run(["bash", "-ec", text], env=environment(**settings), capture_output=True)
                assert done.returncode == 0, (text, done.stdout, done.stderr)


def run_python(text, page, names):
    session, report = doctest.DocTestParser().get_doctest(text, names, page, page, 0), []
    runner = doctest.DocTestRunner(verbose=False, optionflags=LOOSELY)
    outcome = runner.run(session, out=report.append, clear_globs=False)
    assert outcome.attempted
    assert not outcome.failed, "".join(report)
    return session.globs


def run_commands(text):
    """In this process, so that the libraries are loaded once for all of them."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
        program, *words = shlex.split(command)
        arguments = [
            str(path) for word in words for path in (sorted(Path().glob(word)) if "*" in word else [word])
        ]
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert (program, done.exit_code) == ("intaglio", 0), done.output
        assert doctest.OutputChecker().check_output(shown or "...", done.stdout, LOOSELY), done.stdout


@pytest.fixture(scope="session")
def made_up(tmp_path_factory):
    write_examples(folder := tmp_path_factory.mktemp("examples"))
    return folder


@pytest.fixture
def among_files(made_up, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made_up, tmp_path / "examples"))


@pytest.mark.parametrize("page", ["docs/commands.md", "docs/library.md"])
def test_examples_on_files_give_what_they_show(page, among_files):
    follow(page)


def test_the_apis_examples_make_a_bundle_that_verifies(demonstration, among_files, monkeypatch):
    monkeypatch.setenv("URL", demonstration.url)
    for role in ("officer", "examiner", "supervisor"):
        monkeypatch.setenv(role.upper(), demonstration.account(role)["token"])
    follow("docs/api.md", "docs/disclosure.md")


def test_the_operators_examples_run(demonstration, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    (tmp_path / "intaglio-data").symlink_to(demonstration.folder)
    follow("docs/operating.md", HOME=str(tmp_path))
    assert (tmp_path / "new-data" / "intaglio.sqlite3").exists()


def test_no_other_page_has_an_example():
    pages = [page for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")] if examples(page)]
    assert sorted(page.stem for page in pages) == ["api", "commands", "disclosure", "library", "operating"]
