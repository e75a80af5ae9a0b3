"""The product's settings in a throw-away folder. DATABASE_URL still chooses the database."""

import atexit
import os
import shutil
import tempfile

os.environ["INTAGLIO_DATA"] = tempfile.mkdtemp(prefix="intaglio-tests-")
atexit.register(shutil.rmtree, os.environ["INTAGLIO_DATA"], ignore_errors=True)

if (url := os.environ.get("REDIS_URL")) and (worker := os.environ.get("PYTEST_XDIST_WORKER")):
    # A Redis database for each test process: one that clears its cache would clear the others' too.
    os.environ["REDIS_URL"] = f"{url.rpartition('/')[0]}/{1 + int(worker.removeprefix('gw'))}"

from config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SECOND_FACTOR_REQUIRED = False
REQUESTS_A_MINUTE = 10**6
WHITENOISE_AUTOREFRESH = True  # Or every test client would list the static files first.
TIME_ZONE = "Europe/Madrid"
