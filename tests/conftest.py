import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.installation import serving

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.register_profile("thorough", deadline=None, max_examples=1000, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public reference data, for tests marked `data`."""
    return Path(os.environ["DATA"])


@pytest.fixture(scope="session")
def demonstration(tmp_path_factory):
    """One running demonstration for all tests, none of which may depend on another's changes."""
    with serving(tmp_path_factory.mktemp("served") / "demonstration", "--demo") as installation:
        yield installation
    assert "traceback" not in installation.log.read_text().lower()


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one process, and the longest groups start first."""

    def group(item):
        if "demonstration" in item.fixturenames:
            return 0, "demonstration"
        if "force" in item.fixturenames:
            return 2, "force"
        return 1 if item.get_closest_marker("system") else 3, item.nodeid.partition("::")[0]

    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)[1]))
    yield
    items.sort(key=lambda item: group(item)[0])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With SKIPS_FAIL set, a missing program is a failure."""
    report = yield
    if report.skipped and os.environ.get("SKIPS_FAIL"):
        report.outcome, report.longrepr = "failed", f"A skip counts as a failure here: {report.longrepr[-1]}"
    return report
