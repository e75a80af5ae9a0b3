import re
import time
from datetime import timedelta

import pytest
from allauth.mfa.totp.internal.auth import TOTP
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from apps.accounts import services
from apps.accounts.models import Invitation, Token, User
from apps.audit.models import Entry
from tests.authenticator import code
from tests.world import api, pages

PASSWORD = "four unrelated words here"


def sign_in(username, password=PASSWORD):
    client = Client()
    return client, client.post("/sign-in/", {"login": username, "password": password})


def is_signed_in(client):
    return client.get("/").status_code == 200


@pytest.fixture
def officer(world):
    world.officer.set_password(PASSWORD)
    world.officer.save()
    return world.officer


def test_the_first_link_creates_one_administrator_once(db, client):
    stale, link = services.first_administrator_link(), services.first_administrator_link()
    assert client.get(stale).status_code == 404
    entries = {"unit_name": "Lab", "name": "A", "username": "First", "password": PASSWORD, "again": PASSWORD}
    assert "too short" in client.post(link, entries | {"password": "short"}).text
    assert "differ" in client.post(link, entries | {"again": "something else again"}).text
    client.post(link, entries)
    assert is_signed_in(client)
    assert User.objects.get(username="first").roles == ["administrator"]
    assert Client().post(link, entries | {"username": "second"}).status_code == 404
    assert services.first_administrator_link() is None


def test_an_invitation_gives_its_roles_and_no_others(world, client):
    link = (
        api(world.administrator)
        .post("/api/accounts/invite/", {"name": "New", "is_examiner": True})
        .json()["link"]
    )
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))
    entries = {"password": PASSWORD, "again": PASSWORD, "is_supervisor": "on"}
    assert "taken" in client.post(link, entries | {"username": "OFFICER"}).text
    client.post(link, entries | {"username": "new"})
    assert User.objects.get(username="new").roles == ["examiner"]


def test_an_expired_invitation_is_refused(world, client):
    link = services.invite(world.administrator, name="New", unit=world.unit, is_officer=True).data["link"]
    Invitation.objects.update(expires_at=timezone.now())
    assert client.get(link).status_code == 404


def test_a_reset_link_sets_a_password_but_does_not_pass_the_second_factor(world, officer, client):
    earlier, _ = sign_in("officer")
    TOTP.activate(officer, "A" * 32)
    link = services.reset_sign_in(world.administrator, officer, second_factor=False).data["link"]
    client.post(link, {"password": PASSWORD[::-1], "again": PASSWORD[::-1]})
    assert not is_signed_in(client)
    assert not is_signed_in(earlier)
    assert sign_in("Officer", PASSWORD[::-1])[1].url == "/sign-in/second-factor/authenticate/"


def test_five_wrong_passwords_hold_back_the_right_one(officer):
    for _ in range(5):
        sign_in("officer", "wrong")
    client, answer = sign_in("officer")
    assert "Too many failed" in answer.text
    assert not is_signed_in(client)
    assert Entry.objects.filter(act="failed to sign in", subject_id=officer.pk).count() == 5


def test_the_second_factor_asks_for_the_password_again_minutes_after_a_sign_in(officer, monkeypatch):
    client, _ = sign_in("officer")
    monkeypatch.setattr("apps.accounts.sign_in.time.time", lambda: time.time() + 301)
    assert client.get("/sign-in/second-factor/totp/activate/").url.startswith("/sign-in/again/")


def test_a_second_factor_must_be_set_up_and_then_given(officer, settings):
    settings.SECOND_FACTOR_REQUIRED = True
    client, _ = sign_in("officer")
    assert client.get("/api/cases/").status_code == 302
    setup = client.get("/", follow=True)
    secret = re.search(r'id="key">([^<]+)', setup.text)[1]
    client.post(setup.request["PATH_INFO"], {"code": code(secret)})
    assert is_signed_in(client)

    client, asked = sign_in("officer")
    client.post(asked.url, {"code": code(secret, 5)})
    assert not is_signed_in(client)
    client.post(asked.url, {"code": code(secret, 1)})
    assert is_signed_in(client)


def test_work_renews_a_session_and_polling_does_not(officer):
    client, _ = sign_in("officer")
    Session.objects.update(expire_date=(soon := timezone.now() + timedelta(minutes=1)))
    client.get("/api/cases/", headers={"X-Polling": "1"})
    assert Session.objects.get().expire_date == soon
    client.get("/")
    assert timedelta(minutes=29) < Session.objects.get().expire_date - timezone.now() <= timedelta(minutes=30)
    Session.objects.update(expire_date=timezone.now())
    assert not is_signed_in(client)


def test_a_token_is_stored_hashed_and_can_expire_or_be_revoked(world, client):
    issued = api(world.officer).post("/api/tokens/issue/", {"purpose": "Script"}).json()

    def status():
        return client.get("/api/cases/", headers={"Authorization": f"Token {issued['token']}"}).status_code

    assert issued["token"] not in str(list(Token.objects.values()))
    assert status() == 200
    Token.objects.update(expires_at=timezone.now())
    assert status() == 401
    Token.objects.update(expires_at=timezone.now() + timedelta(days=1))
    api(world.administrator).post(f"/api/tokens/{issued['id']}/revoke/")
    assert status() == 401


def test_deactivation_ends_sessions_and_tokens(world):
    browser, program = pages(world.officer), api(world.officer)
    api(world.administrator).post(f"/api/accounts/{world.officer.pk}/edit/", {"is_active": False})
    assert not is_signed_in(browser)
    api(world.administrator).post(f"/api/accounts/{world.officer.pk}/edit/", {"is_active": True})
    assert program.get("/api/cases/").status_code == 401


@pytest.mark.parametrize("change", [{"is_active": False}, {"is_administrator": False}])
def test_the_last_administrator_stays(world, change):
    assert (
        api(world.administrator).post(f"/api/accounts/{world.administrator.pk}/edit/", change).status_code
        == 400
    )
    assert User.objects.filter(is_administrator=True, is_active=True).exists()


def test_pages_allow_no_inline_script_or_style(world):
    policy = pages(world.officer).get("/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


def test_only_an_administrator_is_told_how_someone_signs_in(world):
    address = world.officer.get_absolute_url()
    told = [
        "Last signed in" in pages(user).get(address).text for user in (world.administrator, world.examiner)
    ]
    assert told == [True, False]
    found = api(world.administrator).get("/api/accounts/", {"name": "offi"}).json()["results"]
    assert [one["id"] for one in found] == [world.officer.pk]
