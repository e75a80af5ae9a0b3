"""Building the demonstration unit. Everything in it is generated, and marked as made up."""

import json
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import transaction

from apps.accounts import services
from apps.accounts.models import Unit, User
from apps.analyses.demonstration import Demonstration
from apps.gate import Role
from apps.portal.parts import app_modules

ACCOUNTS_FILE = "demo-accounts.json"


def demonstration_accounts(folder: Path) -> list[dict[str, str]]:
    """Build the demonstration unless it is there, and return its sign-ins."""
    path = folder / ACCOUNTS_FILE
    with transaction.atomic():
        if not User.objects.exists():
            with _kernels_compiling():
                populate()
            path.unlink(missing_ok=True)
    if not path.exists():
        accounts = json.dumps([_sign_in(role) for role in Role], indent=2)
        path.touch(mode=0o600)
        path.write_text(accounts)
    saved: list[dict[str, str]] = json.loads(path.read_text())
    return saved


@contextmanager
def _kernels_compiling() -> Iterator[None]:
    """On another core, so that each is ready by the time that the demonstration needs it."""
    with subprocess.Popen([sys.executable, "-P", "-m", "intaglio.rehearsal"]) as process:
        try:
            yield
        finally:
            process.terminate()


def populate() -> Demonstration:
    unit = Unit.objects.create(
        name="Demonstration Document Laboratory",
        address="1 Invented Street\nPort Example, Vesperia",
        contact="000 0100",
    )
    border = Unit.objects.create(name="Demonstration Border Post", contact="000 0200")
    officer, examiner, supervisor, administrator = (
        _account(role, f"Demo {role.label}", role, unit) for role in Role
    )
    other_officer = _account("border", "Demo Border Officer", Role.OFFICER, border)
    demonstration = Demonstration(officer, examiner, supervisor, administrator, other_officer)
    for app in app_modules("demo"):
        app.populate(demonstration)
    return demonstration


def _account(username: str, name: str, role: Role, unit: Unit) -> User:
    user = User(username=str(username), name=name, unit=unit, telephone=unit.contact, **{f"is_{role}": True})
    user.set_unusable_password()
    user.save()
    return user


def _sign_in(role: Role) -> dict[str, str]:
    user, password = User.objects.get(username=role), secrets.token_urlsafe(12)
    user.set_password(password)
    user.save()
    token = services.issue_token(user, purpose="Demonstration", days=366).data["token"]
    return {"role": role, "username": user.username, "password": password, "token": token}
