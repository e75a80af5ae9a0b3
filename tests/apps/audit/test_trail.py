import hashlib
import json
from contextlib import suppress

import pytest
from django.db import IntegrityError, transaction

from apps.audit.models import Entry
from apps.audit.trail import audited, record
from apps.cases.models import Case
from apps.cases.services import open_case
from tests.world import SECRET, api, pages


def test_each_entry_is_chained_to_the_one_before(world):
    previous = "0" * 64
    for number, entry in enumerate(Entry.objects.order_by("pk"), 1):
        assert entry.pk == number
        assert (
            entry.hash == hashlib.sha256(json.dumps([previous, *entry.chained_fields()]).encode()).hexdigest()
        )
        previous = entry.hash
    assert number > 3


def test_hash_covers_every_stored_field(world):
    assert len(Entry.objects.first().chained_fields()) == len(Entry._meta.fields) - 1


@pytest.mark.parametrize(
    "tamper", [lambda rows: rows.update(act="nothing"), lambda rows: rows.filter(details=None).delete()]
)
def test_database_refuses_to_change_the_trail(world, tamper):
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        tamper(Entry.objects.all())


def test_a_change_that_fails_leaves_neither_row_nor_entry(world):
    before = Entry.objects.count()
    with audited():
        with suppress(ZeroDivisionError), audited():
            open_case(world.officer, title="Lost")
            raise ZeroDivisionError
        record(world.officer, "went on")
    assert [entry.act for entry in Entry.objects.filter(pk__gt=before)] == ["went on"]
    assert not Case.objects.filter(title="Lost").exists()


def test_views_and_searches_are_logged_with_their_terms_apart(world):
    pages(world.examiner).get(world.exhibit.get_absolute_url())
    viewed = Entry.objects.last()
    assert (viewed.actor, viewed.act) == (world.examiner, "viewed")
    assert (viewed.case_id, viewed.exhibit_id) == (world.case.pk, world.exhibit.pk)

    api(world.outsider).get("/api/cases/search/", {"q": SECRET})
    searched = Entry.objects.last()
    assert searched.act == "searched"
    assert SECRET in searched.details.text
    assert searched.details.digest() == searched.details_digest
    assert SECRET not in str(list(Entry.objects.values()))
