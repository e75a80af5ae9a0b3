import io
from datetime import date

import numpy as np
import pytest
from django.core.management import call_command

from apps.analyses.findings import offers_in
from apps.analyses.models import Analysis, snapshot_of
from apps.audit.models import Entry
from apps.documents import files
from apps.documents.models import StoredFile
from apps.oversight.erasing import erase
from apps.writers.models import Sample, Shard
from apps.writers.services import allographs, collection, comparison, identification, intake, samples
from intaglio.errors import BadInput
from tests.handwriting import add_page, add_writer
from tests.world import SECRET, api, body, pages, work


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(collection, "SHARD_SAMPLES", 8)


def search(world, questioned, **asked):
    started = api(world.examiner).post(
        f"/api/writers/{questioned.pk}/identify/", {"reason": "Request 1", **asked}
    )
    assert started.status_code == 200, started.text
    work()
    analysis = Analysis.objects.get(pk=started.json()["id"])
    assert analysis.state == "done", analysis.failure
    return analysis


def listed(analysis):
    return [candidate["writer"] for candidate in analysis.result["candidates"]]


@pytest.mark.parametrize("method", ["default", "vote"])
def test_the_true_writer_comes_first_and_shows_only_by_code(world, questioned, enrolled, method):
    analysis = search(world, questioned, method=method)
    assert listed(analysis)[0] == enrolled[2].pk
    assert intake.found_by_search(questioned, enrolled[2]) == analysis
    client, url = pages(world.examiner), analysis.get_absolute_url()
    for address in (url, f"/api{url}", f"/api{url}finding/", f"/api{url}ranked-writers/"):
        assert "abroad" not in client.get(address).text
    assert f"case_number={enrolled[2].case.number}" in client.get(url).text
    assert body(client.get(f"/api{url}nearest-samples/1/")).count(b"<image") == 16
    assert client.get(f"/api{url}picture/scores/").status_code == 200
    assert client.get(enrolled[2].samples.first().picture_url).status_code == 404
    first = client.get(f"/api{url}ranked-writers/").json()["candidates"][0]
    assert len(first["for"]) > len(first["against"])
    intake.withdraw(world.outsider, enrolled[2])
    assert body(client.get(f"/api{url}nearest-samples/1/")).count(b"<image") == 8


def test_a_search_needs_a_reason_and_writers_that_may_be_searched(world, questioned, enrolled):
    intake.withdraw(world.outsider, enrolled[3])
    client, url = api(world.examiner), f"/api/writers/{questioned.pk}/identify/"
    assert "reason" in client.post(url, {}).json()
    for asked in (
        {"codes": enrolled[3].code},
        {"codes": "Smith"},
        {"among": "case"},
        {"written_from": "2001-01-01"},
    ):
        assert client.post(url, {"reason": "Request 1", **asked}).status_code == 400


def test_a_form_with_no_known_hand_to_compare_leads_to_adding_one(world, questioned, writer):
    def leads():
        urls = [f"{questioned.get_absolute_url()}{slug}/" for slug in ("identify", "compare")]
        return {"add-handwriting/?kind=known" in pages(world.examiner).get(url).text for url in urls}

    assert leads() == {True}
    add_page(world.examiner, writer, 1, text="o")
    assert leads() == {False}


def test_the_examiner_chooses_the_known_writers(world, questioned, enrolled):
    own = add_writer(world.examiner, world.case, 4)
    assert listed(search(world, questioned, among="case")) == [own.pk]
    assert intake.found_by_search(questioned, own) is None
    assert len(listed(search(world, questioned))) == 4
    assert len(listed(search(world, questioned, top=2))) == 2
    assert set(listed(search(world, questioned, codes=f"{own.code}, w{enrolled[1].pk}"))) == {
        own.pk,
        enrolled[1].pk,
    }
    add_page(world.outsider, enrolled[3], 3, seed=1, text="dog", written_on=date(2020, 5, 1))
    dated = search(world, questioned, written_from="2020-01-01", written_until="2020-12-31")
    assert (listed(dated), dated.result["known_samples"]) == ([enrolled[3].pk], 3)


def test_the_examiner_chooses_the_characters(world, questioned, enrolled):
    looped = allographs.add_allograph(world.examiner, name="Looped")
    samples.relabel(
        world.examiner, world.case, samples=questioned.samples.filter(character="g"), distinctive=True
    )
    samples.relabel(
        world.examiner, world.case, samples=Sample.objects.filter(character="d"), allograph=looped
    )

    def used(**asked):
        first = search(world, questioned, **asked).result["candidates"][0]
        return "".join(sorted(one["character"] for one in first["characters"]))

    assert [used(characters=group) for group in ("lower", "upper", "digits")] == ["dgo", "G", "47"]
    assert (used(chosen="o,7 x"), used(distinctive_only=True), used(allograph=looped.pk)) == ("7o", "g", "d")


def test_a_new_or_corrected_sample_counts_in_the_next_search_and_rewrites_one_shard(
    world, questioned, enrolled
):
    first = search(world, questioned)
    samples.change_sample(world.outsider, enrolled[1].samples.first(), removed=True)
    second = search(world, questioned)
    assert len(first.input_hashes.items() - second.input_hashes.items()) == 1
    add_page(world.outsider, enrolled[1], 1, seed=1, text="do")
    third = search(world, questioned)
    intake.withdraw(world.outsider, enrolled[2])
    fourth = search(world, questioned)
    assert [one.result["known_samples"] for one in (first, second, third, fourth)] == [27, 26, 28, 19]
    assert [collection.has_changed_since(one) for one in (third, fourth)] == [True, False]
    assert not identification.is_stale(fourth)
    samples.change_sample(world.examiner, questioned.samples.first(), character="C")
    assert identification.is_stale(Analysis.objects.get(pk=fourth.pk))


def test_many_changed_shards_are_frozen_ahead_and_a_few_are_not(world, enrolled, monkeypatch):
    monkeypatch.setattr(collection, "MOST_LEFT_TO_A_SEARCH", 1)
    collection.freeze_ahead()
    frozen = dict(Shard.objects.values_list("pk", "file"))
    assert all(frozen.values())
    samples.change_sample(world.outsider, enrolled[1].samples.first(), removed=True)
    collection.freeze_ahead()
    assert dict(Shard.objects.values_list("pk", "file")) == frozen


def test_features_of_another_release_are_made_again(world, questioned, enrolled, monkeypatch):
    before = search(world, questioned)
    Sample.objects.update(features=b"\0old")
    Shard.objects.update(features_version=0)
    with monkeypatch.context() as patch:
        patch.setattr(collection, "MOST_DESCRIBED_IN_A_SEARCH", 1)
        with pytest.raises(BadInput, match="describe_samples"):
            identification.identify(world.examiner, questioned, reason="Request 1")
    call_command("describe_samples", stdout=io.StringIO())
    assert search(world, questioned).input_hashes == before.input_hashes


def test_erasure_retires_every_shard_that_held_the_writer(
    world, questioned, enrolled, django_capture_on_commit_callbacks
):
    erased = enrolled[2]
    first = search(world, questioned)
    add_page(world.outsider, erased, 2, seed=1, text="do")
    search(world, questioned)
    chart = comparison.make_chart(world.examiner, questioned, code=erased.code, reason="Request 1")
    with django_capture_on_commit_callbacks(execute=True):
        erase(erased.case.erasures.create(ground="unlawful", requested_by=world.outsider))

    for file in StoredFile.objects.filter(media_type="application/x-npz", erased_at=None):
        assert erased.pk not in np.load(io.BytesIO(files.read(file)))["writer"]
    assert not Sample.objects.filter(writer=erased.pk).exists()
    assert not first.is_recomputable
    assert set(listed(search(world, questioned))) == {enrolled[1].pk, enrolled[3].pk}
    client = pages(world.examiner)
    assert "Erased since" in client.get(first.get_absolute_url()).text
    assert "has been erased" in client.get(chart.get_absolute_url()).text


def test_a_shard_that_changes_while_it_is_read_is_read_again(world, enrolled, monkeypatch):
    read = collection.arrays_of

    def read_then_withdraw(samples):
        arrays = read(samples)
        if enrolled[1].pk in arrays["writer"]:
            intake.withdraw(world.outsider, enrolled[1])
        return arrays

    monkeypatch.setattr(collection, "arrays_of", read_then_withdraw)
    held = [snapshot_of(file)["writer"] for file in collection.current_inputs().values()]
    assert set(np.concatenate(held)) == {enrolled[2].pk, enrolled[3].pk}


def test_a_chart_of_another_cases_writer_needs_a_reason_and_shows_characters_only(
    world, questioned, enrolled
):
    known, client = enrolled[2], api(world.examiner)
    for user, writer in ((world.examiner, questioned), (world.outsider, known)):
        some = writer.samples.first()
        word = samples.cut(user, some.page, outline=some.outline, kind="word", character="Good")
    assert client.post(f"/api/writers/{questioned.pk}/compare/", {"code": known.code}).status_code == 400
    chart = client.post(
        f"/api/writers/{questioned.pk}/compare/", {"code": known.code, "reason": "Lead"}
    ).json()
    assert Entry.objects.filter(act="consulted", case_id=known.case_id).exists()
    assert offers_in(world.case) == []

    url = f"/api/comparison-charts/{chart['id']}"
    rows = client.get(f"{url}/rows/").json()["rows"]
    assert [row["label"] for row in rows] == ["4", "7", "d", "G", "g", "o"]
    pair = {side: rows[0][side]["ids"][0] for side in ("questioned", "known")}
    assert client.get(f"{url}/overlay/", pair)["Content-Type"] == "image/png"
    for hidden in (word, enrolled[1].samples.first()):
        assert client.get(f"{url}/picture/", {"sample": hidden.pk}).status_code == 404
    intake.withdraw(world.outsider, known)
    assert client.get(f"{url}/overlay/", pair).status_code == 404


def test_a_chart_is_offered_to_reports(world, questioned):
    known = add_writer(world.examiner, world.case, 2)
    chart = comparison.make_chart(world.examiner, questioned, known=known, characters="o 7")
    comparison.change_chart(world.colleague, chart, remarks="Both agree.")
    (offer,) = offers_in(world.case)
    finding = offer.build()
    assert offer.contributors == {world.examiner.pk, world.colleague.pk}
    assert set(offer.exhibits()) == {
        one.exhibit_id for side in (questioned, known) for one in side.writings.all()
    }
    assert (finding.blocks[0].text, finding.conclusion[-6:]) == ("Both agree.", " 7, o.")
    assert finding.blocks[1].draw().count(b"<image") == (1 + 1 + 1) + (3 + 1 + 3)


def test_a_chart_is_put_in_the_report_unless_it_shows_another_cases_writer(world, questioned, enrolled):
    own = comparison.make_chart(world.examiner, questioned, known=add_writer(world.examiner, world.case, 2))
    other = comparison.make_chart(world.examiner, questioned, code=enrolled[1].code, reason="A lead")
    client = pages(world.examiner)
    assert "Put in the report" in client.get(own.get_absolute_url()).text
    assert "Put in the report" not in client.get(other.get_absolute_url()).text
    answers = [client.post(f"{chart.get_absolute_url()}add-to-report/") for chart in (other, own)]
    assert [answer.status_code for answer in answers] == [400, 302]
    assert [section.title for section in world.case.reports.get().sections.all()] == [str(own)]


def test_the_collection_is_listed_by_code_for_a_recorded_reason(world, enrolled):
    client, url = api(world.examiner), "/api/writers/reference-collection/"
    assert client.get(url).json() == {"enrolled": 3, "validations": []}
    answer = client.get(url, {"reason": "Audit of the collection"})
    assert [(row["code"], row["characters"]) for row in answer.json()["writers"]] == [
        (writer.code, 9) for writer in enrolled.values()
    ]
    assert SECRET not in answer.text
    assert "Audit of the collection" in Entry.objects.filter(act="searched").get().details.text


def test_validation_needs_a_second_document_and_belongs_to_no_case(world, enrolled):
    lone = identification.validate(world.examiner)
    work()
    for hand, writer in enrolled.items():
        add_page(world.outsider, writer, hand, seed=1)
    analysis = identification.validate(world.examiner)
    work()
    assert "two documents" in Analysis.objects.get(pk=lone.pk).failure
    client = api(world.colleague)
    finding = client.get(f"/api/analyses/{analysis.pk}/finding/").json()["finding"]
    assert finding["conclusion"].startswith("In 6 searches among 3 known writers")
    assert len(finding["blocks"][1]["rows"]) == 8
    assert client.get(finding["blocks"][0]["url"]).status_code == 200
