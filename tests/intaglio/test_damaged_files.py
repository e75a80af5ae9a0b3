"""Whatever is done to a file, a parser of ours answers with a result or with BadInput.

`--hypothesis-profile thorough` tries many more.
"""

import json
import zipfile
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio import chain, lattice
from intaglio.disclosure.bundle import ANALYSES, TRAIL, BundleWriter, snapshot_path
from intaglio.disclosure.verification import verify
from intaglio.errors import BadInput
from intaglio.fingerprints import made_up_print, screen
from intaglio.fingerprints.model import Model, shipped_model
from intaglio.methods import compute, find_method
from intaglio.progress import silent
from intaglio.snapshots import Snapshot, pack
from tests.damage import damaged_bytes, damaged_json

CXT = "B\nname\n2\n3\n\nd 1\nMüller\nhas a\nlacks a\nOVI\nX..\n.X?\n".encode()
ZONES = [
    "I<UTOD23145890<7349<<<<<<<<<<<3407127M9507122UTO<<<<<<<<<<<2STEVENSON<<PETER<JOHN<<<<<<<<<",
    "I<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<D231458907UTO7408122F1204159<<<<<<<6",
    "P<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<L898902C36UTO7408122F1204159ZE184226B<<<<<10",
]


@given(damaged_bytes(CXT))
def test_a_damaged_cxt_is_a_whole_table_or_refused(content):
    with suppress(BadInput):
        table = lattice.read_signatures(content, "table.cxt")
        assert table.cells.shape == (len(table.documents), len(table.checks))


@given(st.sampled_from(ZONES), st.dictionaries(st.integers(0, 89), st.sampled_from("<<<<0129VOß²\0")))
def test_a_mistyped_zone_is_judged_or_refused(zone, slips):
    typed = "".join(slips.get(place, sign) for place, sign in enumerate(zone))
    with suppress(BadInput):
        assert lattice.validate("mrz", typed).document_number is not None


@given(st.integers(7, 16).flatmap(lambda n: st.text("0019" * 3 + "2345678AX-+/٣", min_size=n, max_size=n)))
def test_a_mistyped_national_number_is_judged_or_refused(typed):
    for validator in lattice.VALIDATORS:
        with suppress(BadInput):
            assert lattice.validate(validator, typed).text


def test_digits_of_another_script_are_the_same_number():
    assert lattice.validate("pt.cc", "٠٠٠٠٠٠٠٠ ٠ ZZ٤").passed


@cache
def sound_bundle():
    cells = np.array([[1, 0], [1, 1]], np.int8)
    snapshot, method = Snapshot.of(cells=cells), find_method("lattice.implications")
    analysis = {"id": 1, "state": "done", "release": "1", "method": "lattice.implications"}
    analysis |= {"method_version": method.version, "input_hashes": {"signatures": snapshot.sha256}}
    analysis |= {"parameters": {"top": 9}, "result": compute(method, {"signatures": snapshot}, {}, silent)}
    fields = [1, "added", chain.details_digest("salt", "text")]
    entry = {"fields": fields, "previous_hash": chain.GENESIS, "hash": chain.link(chain.GENESIS, fields)}
    documents = {
        f"{ANALYSES}1.json": analysis,
        TRAIL: {"entries": [entry | {"details": {"salt": "salt", "text": "text"}}]},
    }
    return documents, {snapshot_path(snapshot.sha256): pack({"cells": cells})}


def write_bundle(path, changed):
    documents, snapshots = sound_bundle()
    documents = documents | changed
    with path.open("wb") as stream:
        bundle = BundleWriter(stream)
        for name, content in snapshots.items():
            bundle.add(name, [content])
        for name in documents:
            bundle.add(name, [json.dumps(documents[name]).encode()])
        bundle.finish(case="C-000001", withheld=[], reported_analyses=[], findings_without_analysis=[])
    return path


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("bundle") / "bundle.zip"


def test_the_undamaged_bundle_verifies(path):
    assert verify(write_bundle(path, {})).outcome == "ok"


@pytest.mark.parametrize("packing", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_ZSTANDARD])
def test_a_bundle_that_claims_another_packing_is_refused(path, packing):
    content = bytearray(write_bundle(path, {}).read_bytes())
    content[content.rindex(b"PK\x01\x02") + 10] = packing
    path.write_bytes(content)
    with pytest.raises(BadInput, match="not packed as"):
        verify(path)


@given(st.data())
def test_a_bundle_with_damaged_bytes_is_checked_or_refused(path, data):
    path.write_bytes(data.draw(damaged_bytes(write_bundle(path, {}).read_bytes())))
    with suppress(BadInput):
        assert verify(path).checks


@given(st.sampled_from([f"{ANALYSES}1.json", TRAIL]), st.data())
def test_a_bundle_with_damaged_records_is_checked_or_refused(path, name, data):
    write_bundle(path, {name: data.draw(damaged_json(sound_bundle()[0][name]))})
    with suppress(BadInput):
        assert verify(path).checks


@pytest.fixture(scope="module")
def grey():
    return made_up_print(41, "right", "middle", "none").grey


@given(st.data())
def test_a_model_with_a_damaged_card_screens_soundly_or_is_refused(grey, data):
    sound = shipped_model()
    card = sound.card.to_json()
    shorter = json.loads(card) | {"figures": {"sex": sound.card.figures["sex"]}}
    # Of the same length, so that the file around it stays sound.
    onnx = sound.onnx.replace(
        card.encode(), json.dumps(data.draw(damaged_json(shorter))).ljust(len(card)).encode()
    )
    assert onnx != sound.onnx
    with suppress(BadInput):
        assert 0 < screen(grey, model=Model(onnx)).p_altered < 1


@given(st.data())
def test_a_model_with_damaged_bytes_loads_or_is_refused(data):
    onnx = shipped_model().onnx
    with suppress(BadInput):
        assert Model(data.draw(damaged_bytes(onnx[:3000])) + onnx[3000:]).card.name
