"""One case with a row of every model, built once for all the tests that span the product."""

import copy
import shutil

import pytest
from django.db import transaction
from django.test import override_settings

from apps.banknotes.services import notes
from apps.cases import examinations, services
from apps.documents.models import StoredFile
from apps.fingerprints.services import decisions
from apps.loops.services import importing
from apps.reports import drafting
from apps.writers.services import comparison, identification
from tests.access.routes import MODULES
from tests.access.who import PUBLIC
from tests.apps.loops.invented import STATED, table, table_rows
from tests.handwriting import add_writer
from tests.seizing import ONE, seize
from tests.trial import trial_kind
from tests.world import SECRET, STRANGER, World, api, pages, work


@pytest.fixture(scope="package")
def force(django_db_setup, django_db_blocker, tmp_path_factory):
    with (
        django_db_blocker.unblock(),
        override_settings(MEDIA_ROOT=tmp_path_factory.mktemp("files")),
        trial_kind(),
        transaction.atomic(),
    ):
        world = World()
        world.rows = {}
        for module in MODULES:
            world.rows |= module.build(world)
        work()
        people = {name: getattr(world, name, None) for name in sorted(PUBLIC)}
        world.clients = {name: {"page": pages(user), "api": api(user)} for name, user in people.items()}
        yield world
        transaction.set_rollback(True)


@pytest.fixture
def linked(force, db, settings, tmp_path):
    """The case with findings of every kind, linked in each way to `other`, which its people may not read."""
    settings.MEDIA_ROOT = shutil.copytree(settings.MEDIA_ROOT, tmp_path / "files")
    known = set(StoredFile.objects.values_list("pk", flat=True))
    for path in [*settings.MEDIA_ROOT.glob("originals/*/*"), *settings.MEDIA_ROOT.glob("derived/*/*/*")]:
        source = path.parent.name if "derived" in path.parts[-4:] else path.name
        if (
            len(source) == 64 and source not in known
        ):  # Stored by an earlier test, whose rows were rolled back.
            path.unlink()
    world = copy.copy(force)
    world.case, world.rows = copy.deepcopy((force.case, force.rows))
    outsider, examiner, questioned = world.outsider, world.examiner, world.rows["writer"]
    world.other = other = services.open_case(outsider, title=STRANGER, reference=STRANGER)
    person = services.add_person(outsider, other, name=STRANGER, category="suspect")
    exhibit = services.add_exhibit(outsider, other, kind="other", description=STRANGER, person=person)
    examinations.request_examination(outsider, other, question=STRANGER)
    world.private = add_writer(outsider, other, 2, name=STRANGER, seeds=(21,))
    world.enrolled = add_writer(outsider, other, 1, person=person, enrolled=True, seeds=(22,))
    importing.import_set(outsider, other, table=table(table_rows([1], seed=9)), name=STRANGER, **STATED)
    said = dict.fromkeys(("document_number", "place", "city", "seller", "contact", "statement"), STRANGER)
    seize(outsider, world.rows["documentmodel"], ONE, case=other.pk, **said)
    for user, case in ((outsider, other), (examiner, world.case)):
        notes.record_serials(user, case, currency="XTS", denomination="50", serials="AB123456")
    identification.identify(
        outsider, add_writer(outsider, other, 1, "unknown", (23,), name=STRANGER), reason=STRANGER
    )
    drafting.draft(outsider, other, title=STRANGER, exhibits=[exhibit])

    identification.identify(examiner, questioned, reason=SECRET)
    world.chart = comparison.make_chart(examiner, questioned, code=world.enrolled.code, reason=SECRET)
    prints = world.rows["printset"]
    decisions.confirm(examiner, prints, results=prints.results.all())
    work()
    return world
