"""The manual's links lead somewhere, and its example of the API runs."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.installation import environment
from tests.world import picture

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    targets = [target.partition("#")[0] for target in re.findall(r"\]\(([^):]+)\)", prose)]
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_example_runs(demonstration, tmp_path):
    example = re.search(r"```sh\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)[1]
    (tmp_path / "letter.png").write_bytes(picture().read())
    settings = environment(URL=demonstration.url, TOKEN=demonstration.account("officer")["token"])
    done = subprocess.run(
        ["bash", "-ec", example], cwd=tmp_path, env=settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert '"name":"letter.png"' in done.stdout
    assert "Letter to the harbour office" in done.stdout
