"""Made-up reference sets and notes, sent through the API."""

from dataclasses import asdict

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.analyses import queue
from intaglio import banknotes, tables
from tests.world import picture

GENUINE, FORGED, OTHER_FORGED, STRANGE = [0, 0], [10, 0], [0, 10], [80, -80]
REGION = asdict(banknotes.SPECIMEN_REGION)


def table(columns, rows, name="notes.csv"):
    return SimpleUploadedFile(name, tables.write_csv(columns, rows))


def reference_table(seed=0, each=15, names=("width", "weight")):
    random = np.random.default_rng(seed)
    kinds = [("real", GENUINE), ("real", GENUINE), ("inkjet", FORGED), ("laser", OTHER_FORGED)]
    rows = [[*random.normal(centre).tolist(), kind] for kind, centre in kinds for _ in range(each)]
    return table([*names, "class"], rows)


def scan(process, seed, dpi=300):
    resolution = {"dpi": (dpi, dpi)} if dpi else {}
    pixels = banknotes.specimen(process, seed).grey[:380, :360]
    return picture(pixels, f"{process}-{seed}.png", compress_level=0, **resolution)


def send(client, url, status=200, **fields):
    uploads = any(name in fields for name in ("table", "files", "scan"))
    response = client.post(f"/api/{url}/", fields, format="multipart" if uploads else "json")
    assert response.status_code == status, response.content
    return response.json()


def refusal(client, url, **fields):
    return " ".join(message for messages in send(client, url, 400, **fields).values() for message in messages)


def get(client, url, **query):
    response = client.get(f"/api/{url}/", query)
    assert response.status_code == 200, response.content
    return response.json()


def import_set(client, upload=None, explored=False, **fields):
    usual = {"currency": "eur", "denomination": "50", "label": "class", "genuine": "real"}
    made = send(client, "banknote-sets/import", table=upload or reference_table(), **usual | fields)
    if not explored:  # It takes longer than the rest of a test.
        send(client, f"analyses/{made['exploration']}/cancel")
    return made


def start_marking(client, **counts):
    """A set whose first scan is measured, and whose others wait for the worker."""
    made = send(client, "banknote-sets/start", currency="XTS", denomination="50")["id"]
    for process, count in counts.items():
        files = [scan(process, seed) for seed in range(count)]
        known_as = "genuine" if process == "genuine" else "forged"
        added = send(client, f"banknote-sets/{made}/add-scans", files=files, known_as=known_as, kind=process)
    return send(client, f"banknote-scans/{added['next_unmarked']}/mark", and_the_rest=True, **REGION)


def scanned_set(client, **counts):
    marked = start_marking(client, **counts)
    queue.run(marked["measuring"])
    made = get(client, f"banknote-sets/{marked['id']}")
    send(client, f"analyses/{made['exploration']}/cancel")
    return made
