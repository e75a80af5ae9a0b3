"""What the manual points at exists, and it leaves out no setting or option."""

import re
from pathlib import Path

import click
import pytest
from django.urls import is_valid_path

from config.cli import main
from docs.screenshot import PICTURES

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links(page):
    """Each as a path and an anchor."""
    found = re.findall(r"\]\(([^):#]*)#?([^):]*)\)", re.sub(r"`.*?`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def manual(*names):
    return "".join((ROOT / "docs" / name).read_text() for name in names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    assert [path for path, _ in links(page) if not path.exists()] == []
    assert [(path, anchor) for path, anchor in links(page) if anchor and anchor not in anchors(path)] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {path for path, _ in links(ROOT / "README.md")} == {ROOT / "README.md"}


def test_the_pictures_shown_are_those_that_the_script_takes():
    shown = {path.stem for page in PAGES for path, _ in links(page) if path.parent.name == "pictures"}
    assert shown == {path.stem for path in ROOT.glob("docs/pictures/*")} == set(PICTURES)


def test_the_routes_named_exist():
    routes = re.findall(r"`(?:GET |POST )?([a-z][\w<>/-]+/)[`?]", manual("api.md"))
    assert len(routes) > 30
    assert [route for route in routes if not is_valid_path(f"/api/{route.replace('<id>', '1')}")] == []


def test_every_setting_is_described():
    read = set(re.findall(r'"(INTAGLIO_[A-Z0-9_]+)"', (ROOT / "config" / "settings.py").read_text()))
    assert read
    assert read - set(re.findall(r"INTAGLIO_\w+", manual("installing.md"))) == set()


def test_every_command_and_option_is_described():
    context = click.Context(main)
    words = set(
        re.findall(r"[\w-]+", manual("commands.md", "disclosure.md", "installing.md", "operating.md"))
    )
    commands = [main.get_command(context, name) for name in main.list_commands(context)]
    options = [
        option.opts[0] for one in commands for option in one.params if isinstance(option, click.Option)
    ]
    assert {*options, *(one.name for one in commands if not one.hidden)} - words == set()
