"""An empty installation, as `intaglio serve` starts it, with a mock OpenID Connect provider on loopback."""

import json
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
import requests

from tests.installation import PASSWORD, free_port, intaglio, serving


class Provider(BaseHTTPRequestHandler):
    subject = "badge-4711"

    def do_GET(self):
        base, url = f"http://127.0.0.1:{self.server.server_port}", urlsplit(self.path)
        if url.path == "/authorization":
            asked = {name: value for name, [value] in parse_qs(url.query).items()}
            self.send_response(302)
            self.send_header(
                "Location", f"{asked['redirect_uri']}?{urlencode({'code': 'c', 'state': asked['state']})}"
            )
            return self.end_headers()
        endpoints = {f"{name}_endpoint": f"{base}/{name}" for name in ("authorization", "token", "userinfo")}
        answer = {"/token": {"access_token": "t"}, "/userinfo": {"sub": self.subject}}.get(
            url.path, endpoints
        )
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        return self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *ignored):
        pass


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with HTTPServer(("127.0.0.1", 0), Provider) as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        settings = {
            "INTAGLIO_OIDC_ISSUER": f"http://127.0.0.1:{provider.server_port}",
            "INTAGLIO_OIDC_CLIENT_ID": "intaglio",
            "INTAGLIO_OIDC_CLIENT_SECRET": "made-up",
        }
        with serving(tmp_path_factory.mktemp("serve") / "data", **settings) as installation:
            browser, link = (
                requests.Session(),
                re.search(r"http\S+/welcome/\S+", installation.log.read_text())[0],
            )
            browser.get(link)
            entries = {
                "unit_name": "Lab",
                "name": "A",
                "username": "first",
                "password": PASSWORD,
                "again": PASSWORD,
            }
            installation.first_page = browser.post(
                link, entries | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
            )
            yield installation
        provider.shutdown()


def test_the_printed_link_leads_to_an_administrator_who_must_add_a_second_factor(empty):
    assert "second factor" in empty.first_page.text


def test_the_secret_key_is_generated_and_private(empty):
    key = empty.folder / "secret-key"
    assert len(key.read_text()) >= 50
    assert key.stat().st_mode & 0o077 == 0


def test_the_schema_needs_no_sign_in(empty):
    assert "/api/cases/" in requests.get(f"{empty.url}/api/schema/").text


def test_the_demonstration_never_moves_into_a_real_installation(empty):
    refused = intaglio("serve", "--demo", "--data", empty.folder, "--port", free_port())
    assert (refused.returncode, "real installation" in refused.stderr) == (2, True)
    assert not (empty.folder / "DEMONSTRATION").exists()


def test_a_port_in_use_is_named(empty, tmp_path):
    refused = intaglio("serve", "--data", tmp_path, "--port", urlsplit(empty.url).port)
    assert (refused.returncode, "--port" in refused.stderr) == (2, True)


def test_single_sign_on_admits_only_an_id_that_an_account_has(empty):
    start = f"{empty.url}/sign-in/sso/start/"
    assert "/sign-in/sso/start/" in requests.get(empty.url).text
    assert "No account here has the sign-on id badge-4711" in requests.Session().get(start).text

    script = "User.objects.update(sign_on_id='badge-4711')"
    assert intaglio("manage", "shell", "-c", script, INTAGLIO_DATA=str(empty.folder)).returncode == 0
    assert "second factor" in requests.Session().get(start).text


def test_the_deployment_check_is_clean_and_no_migration_is_missing(tmp_path):
    settings = {"INTAGLIO_DATA": str(tmp_path), "INTAGLIO_URL": "https://intaglio.example"}
    for command in (["check", "--deploy", "--fail-level", "WARNING"], ["makemigrations", "--check"]):
        checked = intaglio("manage", *command, **settings)
        assert checked.returncode == 0, checked.stdout + checked.stderr


def test_an_answer_to_head_has_no_body_that_a_proxy_could_take_for_the_next_answer(empty):
    address = urlsplit(empty.url)
    with socket.create_connection((address.hostname, address.port)) as line:
        line.sendall(
            f"HEAD /sign-in/ HTTP/1.1\r\nHost: {address.netloc}\r\nConnection: close\r\n\r\n".encode()
        )
        head, _, body = line.makefile("rb").read().partition(b"\r\n\r\n")
    assert (head.split()[1], body) == (b"200", b"")
