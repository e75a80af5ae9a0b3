import hashlib
import json
import zipfile

import pytest

from intaglio import chain
from intaglio.disclosure import bundle
from intaglio.disclosure.verification import verify
from intaglio.progress import silent


def entry(previous_hash, number, act):
    fields = [number, act, "digest"]
    return {
        "previous_hash": previous_hash,
        "fields": fields,
        "hash": chain.link(previous_hash, fields),
        "details": None,
    }


@pytest.mark.parametrize(("first_act", "outcome"), [("opened", "ok"), ("rewritten", "failed")])
def test_an_entry_that_was_rewritten_with_a_fitting_hash_is_betrayed_by_the_next(
    tmp_path, first_act, outcome
):
    following = entry(entry(chain.GENESIS, 1, "opened")["hash"], 2, "closed")
    trail = json.dumps({"entries": [entry(chain.GENESIS, 1, first_act), following]}).encode()
    manifest = {
        "format": bundle.FORMAT,
        "case": "1",
        "files": {bundle.TRAIL: hashlib.sha256(trail).hexdigest()},
    }
    with zipfile.ZipFile(tmp_path / "bundle.zip", "w") as archive:
        archive.writestr(bundle.TRAIL, trail)
        empty = {"reported_analyses": [], "withheld": [], "findings_without_analysis": []}
        archive.writestr(bundle.MANIFEST, json.dumps(manifest | empty))
    assert verify(tmp_path / "bundle.zip", silent).outcome == outcome
