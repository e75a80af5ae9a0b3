"""The product with one more app. The example's folders stand in for those at the top of the repository."""

from pathlib import Path

import apps
import intaglio
from tests.settings import *  # noqa: F403
from tests.settings import INSTALLED_APPS

for package in (apps, intaglio):
    package.__path__.append(str(Path(__file__).with_name(package.__name__)))

INSTALLED_APPS.append("apps.paper")
