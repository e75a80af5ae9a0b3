"""docker-compose.yml: checked by Compose itself, and its commands run behind Caddy with SeaweedFS as file store."""

import hashlib
import ipaddress
import json
import re
import shutil
import subprocess
import time

import psutil
import pytest
import redis
import requests

from benchmarks import faults
from tests import main_jobs, servers
from tests.installation import PASSWORD, PERSONAL, environment, intaglio, until
from tests.standard import COMPOSED, PROGRAMS, ROOT, WORKERS, standard_installation

pytestmark = pytest.mark.system
OURS = ("web", "scheduler", *WORKERS)


def compose_config(tmp_path, dot_env):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    (tmp_path / ".env").write_text(dot_env)
    command = ["docker-compose", "config", "--format", "json"]
    return subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)


def test_compose_takes_the_file_and_opens_only_the_proxy(tmp_path):
    dot_env = (
        "INTAGLIO_URL=https://intaglio.example\nPOSTGRES_PASSWORD=p\nREDIS_PASSWORD=r\nINTAGLIO_S3_BUCKET=b\n"
    )
    checked = compose_config(tmp_path, dot_env)
    assert (checked.returncode, checked.stderr) == (0, "")
    services = json.loads(checked.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["prepare"]
    for name in ("prepare", *OURS):
        assert services[name]["command"] == COMPOSED[name]["command"]
        assert services[name]["environment"]["INTAGLIO_S3_BUCKET"] == "b"


def test_compose_has_no_password_of_its_own(tmp_path):
    refused = compose_config(tmp_path, "INTAGLIO_URL=https://intaglio.example\nREDIS_PASSWORD=r\n")
    assert "Set POSTGRES_PASSWORD in .env" in refused.stderr


@pytest.fixture(scope="module")
def standard(tmp_path_factory):
    if missing := servers.missing_programs(*PROGRAMS):
        pytest.skip(f"Not installed: {', '.join(missing)}")
    with standard_installation(tmp_path_factory.mktemp("standard")) as installation:
        yield installation


@pytest.fixture(scope="module")
def ratio(standard):
    return main_jobs.likelihood_ratio(standard.examiner)


def new_exhibit(person):
    case = person.post("cases/open", title=f"Case {PERSONAL}")
    return case, person.post(f"cases/{case['id']}/add-exhibit", kind="other", description=PERSONAL)["id"]


def upload(person, exhibit, content):
    return person.post(f"exhibits/{exhibit}/add-files", {"files": (f"{PERSONAL}.csv", content)})["documents"][
        0
    ]


def stored(standard):
    listed = standard.services["store"].client.get_paginator("list_objects").paginate(Bucket="intaglio")
    return [one["Key"] for page in listed for one in page.get("Contents", [])]


def test_sign_in_and_a_large_upload_work_through_the_proxy(standard):
    person = standard.examiner
    person.session.cookies.clear()
    form = person.session.get(person.url).url
    assert person.submit(form, login="examiner", password=PASSWORD).url == f"{person.url}/"
    assert [cookie.name for cookie in person.session.cookies if not cookie.secure] == []

    content = f"{PERSONAL},1\n".encode() * 2_000_000  # S3 takes this in several parts.
    assert person.get(f"files/{upload(person, new_exhibit(person)[1], content)}/original") == content
    assert person.get("files", page_size=1)["results"]
    elsewhere = {"Origin": "https://elsewhere.example"}
    assert (
        person.session.post(f"{person.url}/api/cases/open/", {"title": "x"}, headers=elsewhere).status_code
        == 403
    )


def test_workers_with_folders_of_their_own_share_the_work_through_the_store(standard, ratio):
    assert (
        "likelihood ratio" in main_jobs.released_text(standard.examiner, standard.head, ratio["case"]).lower()
    )
    concepts = main_jobs.lattice(standard.examiner, [[1, 0], [0, 1]])
    assert concepts["result"]["concept_count"] == 4
    for name in OURS:
        assert [path.name for path in (standard.folder / name).iterdir()] == ["secret-key"]

    status = standard.head.get("workers/status")
    assert [(queue["name"], queue["workers"]) for queue in status["queues"]] == [("short", 1), ("long", 1)]
    assert (status["database"], status["broker"]) == ("PostgreSQL", "Redis")
    assert intaglio(*COMPOSED["scheduler"]["healthcheck"]["test"][2:], **standard.settings).returncode == 0


def test_a_worker_that_was_not_told_of_the_store_refuses_to_start(standard, ratio):
    refused = intaglio("worker", **standard.settings | {"INTAGLIO_S3_BUCKET": ""})
    assert (refused.returncode, "INTAGLIO_S3_BUCKET" in refused.stderr) == (2, True)


def test_a_long_lattice_job_holds_up_neither_an_officer_nor_a_short_analysis(standard, ratio):
    examiner = standard.examiner
    started = main_jobs.import_signatures(examiner, main_jobs.random_signatures(1000, 40))
    try:
        long = started["lattice.concepts"]
        until(lambda: main_jobs.state_of(examiner, long) == "running", "the lattice")
        upload(examiner, new_exhibit(examiner)[1], b"at,the\nroad,side")
        main_jobs.finished(examiner, examiner.post(f"analyses/{ratio['analysis']}/repeat")["id"])
        assert main_jobs.state_of(examiner, long) == "running"
    finally:
        main_jobs.cancel(examiner, started.values())


def test_of_two_people_who_edit_one_case_the_second_is_told_and_keeps_their_text(standard):
    address = f"{standard.examiner.url}/cases/{new_exhibit(standard.examiner)[0]['id']}/edit/"
    seen = re.search(r'name="seen" value="(\w+)"', standard.head.session.get(address).text)[1]
    standard.examiner.submit(address, title="The first's words", seen=seen)
    page = standard.head.submit(address, title="Words of the second", seen=seen).text
    assert all(words in page for words in ("Someone else saved", "The first", "Words of the second"))


def test_erasure_empties_the_bucket_and_the_check_finds_a_changed_object(standard):
    (case, exhibit), content = new_exhibit(standard.examiner), f"{PERSONAL},erased".encode()
    upload(standard.examiner, exhibit, content)
    [key] = [key for key in stored(standard) if hashlib.sha256(content).hexdigest() in key]
    standard.services["store"].client.put_object(Bucket="intaglio", Key=key, Body=b"changed")
    assert "does not match its hash" in intaglio("check", **standard.settings).stdout

    erasure = standard.examiner.post(f"cases/{case['id']}/request-erasure", ground="ordered")
    standard.head.post(f"erasures/{erasure['id']}/approve", case_number=case["number"])
    assert key not in stored(standard)
    assert f"ledger/erasures/{case['id']}.json" in stored(standard)
    assert "trail is whole" in intaglio("check", **standard.settings).stdout


def test_a_backup_of_postgresql_and_s3_restores_on_one_machine(standard, ratio, tmp_path):
    assert intaglio("backup", tmp_path / "backup.zip", **standard.settings).returncode == 0
    restored = intaglio("restore", tmp_path / "backup.zip", "--data", tmp_path / "data")
    assert "trail is whole" in restored.stdout, restored.stderr
    assert "ledger is out of reach" in restored.stdout


def test_nothing_listens_or_calls_beyond_loopback(standard, ratio):
    processes = [process for server in standard.services.values() for process in server.family()]
    ours = {process.pid for process in processes}
    sockets = [one for one in psutil.net_connections() if one.pid in ours]
    assert sum(one.status == psutil.CONN_LISTEN for one in sockets) >= 5
    addresses = {end.ip.removeprefix("::ffff:") for one in sockets for end in (one.laddr, one.raddr) if end}
    assert [address for address in addresses if not ipaddress.ip_address(address).is_loopback] == []


def test_a_worker_goes_on_after_a_job_ends_while_redis_is_silent(standard):
    examiner, broker = standard.examiner, redis.from_url(standard.services["redis"].url)
    original = main_jobs.lattice(examiner, main_jobs.random_signatures(100, 22))["id"]

    def repeat():
        return examiner.post(f"analyses/{original}/repeat")["id"]

    first = repeat()
    until(lambda: main_jobs.state_of(examiner, first) != "queued", "its start")
    broker.client_pause(60_000, all=False)
    try:
        main_jobs.finished(examiner, first)
        time.sleep(6.5)  # Whatever the worker tells Redis after the job has timed out by then.
    finally:
        broker.client_unpause()
    second = repeat()
    until(lambda: main_jobs.state_of(examiner, second) == "done", "the next job", seconds=90)


def test_random_kills_lose_no_upload_and_no_analysis(standard):
    tally = faults.kill_at_random(standard, kills=5, seed=1)
    assert tally.faults == []
    assert min(tally.uploads, tally.done, tally.refused) > 0


def test_an_outage_is_stated_and_the_logs_hold_no_personal_data(standard):
    person, postgres = standard.examiner, standard.services["postgres"]
    person.get("cases/search", q=PERSONAL)
    assert person.session.get(f"{person.url}/{PERSONAL}/").status_code == 404
    postgres.kill()
    try:
        with pytest.raises(requests.HTTPError, match=r"503 .*Try again shortly"):
            person.get("cases/search", q=PERSONAL)
        assert "Try again shortly" in person.session.get(f"{person.url}/cases/?q={PERSONAL}").text
    finally:
        postgres.start()

    logs = {name: server.log.read_text() for name, server in standard.services.items()}
    assert [name for name, log in logs.items() if PERSONAL.lower() in log.lower()] == []
    lines = [json.loads(line) for name in (*OURS, "proxy") for line in logs[name].splitlines()]
    assert any(
        line.get("error", "").endswith("OperationalError") and line.get("route", True) for line in lines
    )
