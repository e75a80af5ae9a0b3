from types import SimpleNamespace

import pytest
from django.core.cache import cache

from apps.accounts import sign_in
from tests.world import World


@pytest.fixture
def world(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    cache.clear()
    return World()


@pytest.fixture(autouse=True)
def _one_minute(monkeypatch):
    """A session is renewed when the minute turns, which would add queries to a test that counts them."""
    monkeypatch.setattr(sign_in, "time", SimpleNamespace(time=lambda: 0))
