import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio.errors import BadInput
from intaglio.handwriting import Samples, analyses
from intaglio.handwriting.records import SHAPE
from intaglio.handwriting.validation import plan_rounds
from intaglio.progress import silent
from intaglio.snapshots import Snapshot, pack


def shard(collection, rows=slice(None)):
    return Snapshot.of(**{name: values[rows] for name, values in collection.items()})


def identify(known, asked, **parameters):
    shards = {f"known.{n}": each for n, each in enumerate(known if isinstance(known, list) else [known])}
    result = analyses.identify.run(shards | {"questioned": asked}, parameters, silent)
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    return result


def writers(result):
    return [candidate["writer"] for candidate in result["candidates"]]


def pairs(result):
    return [pair for each in result["candidates"] for found in each["characters"] for pair in found["pairs"]]


def test_present_writer_stands_out_and_absent_one_does_not(collection, questioned):
    present = identify(shard(collection), questioned(2), top=3)
    assert (writers(present)[0], len(writers(present)), present["standing"]["verdict"]) == (
        2,
        3,
        "stands_out",
    )
    assert identify(shard(collection), questioned(7))["standing"]["verdict"] == "may_be_absent"
    assert identify(shard(collection), questioned(2), method="vote")["standing"]["verdict"] == "undecided"


def test_characters_add_up_to_the_score_and_name_the_nearest_sample(collection, questioned):
    asked = questioned(2)
    for candidate in identify(shard(collection), asked)["candidates"]:
        assert sum(c["weight"] for c in candidate["characters"]) == pytest.approx(candidate["score"], abs=0.1)
        for found in candidate["characters"]:
            [[mine, nearest]] = found["pairs"]
            own = np.flatnonzero(
                (collection["writer"] == candidate["writer"])
                & (collection["character"] == found["character"])
            )
            gaps = collection["record"][own, SHAPE].astype(int) - asked["record"][mine - 1000, SHAPE]
            assert nearest == own[(gaps**2).sum(axis=1).argmin()]
            assert (found["speaks"] == "for") == (found["weight"] > 0)


@pytest.mark.parametrize("method", ["default", "vote"])
def test_shards_give_the_result_of_one_snapshot(collection, questioned, method):
    parts = [shard(collection, rows) for rows in (slice(1, None, 2), slice(0), slice(0, None, 2))]
    assert identify(parts, questioned(2), method=method) == identify(
        shard(collection), questioned(2), method=method
    )


def test_new_and_corrected_samples_count_in_the_next_search(collection, questioned):
    others, own = (shard(collection, rows) for rows in (collection["writer"] != 2, collection["writer"] == 2))
    assert 2 not in writers(identify([others], questioned(2)))
    assert writers(identify([others, own], questioned(2)))[0] == 2
    corrected = Snapshot.of(**dict(own) | {"writer": own["writer"] + 40})
    assert writers(identify([others, corrected], questioned(2)))[0] == 42


def test_an_unchanged_shard_is_read_once(collection, questioned):
    reads = []

    def stored():
        return Snapshot("unchanged", lambda: reads.append(1) or pack(shard(collection, slice(100))))

    identify([stored()], questioned(2))
    identify([stored(), shard(collection, slice(100, None))], questioned(2))
    assert len(reads) == 1


@pytest.mark.parametrize("method", ["default", "vote"])
def test_search_keeps_within_what_was_chosen(collection, questioned, method):
    known = shard(collection)

    def limited(asked=None, **limits):
        return identify(known, asked or questioned(2), method=method, **limits)

    assert sorted(writers(limited(writers=[1, 3, 5]))) == [1, 3, 5]
    assert {collection["document"][nearest] for _, nearest in pairs(limited(documents=[11, 22]))} == {11, 22}
    few = limited(samples=[0, 28])
    assert ({nearest for _, nearest in pairs(few)}, len(few["not_compared"])) == ({0, 28}, 13)
    for choice, count in (("lower", 8), ("upper", 3), ("digits", 3), (["a", "A"], 2)):
        assert limited(characters=choice)["questioned_samples"] == count
    flagged = questioned(2, distinctive=np.arange(14) == 4)
    assert {mine for mine, _ in pairs(limited(flagged, distinctive_only=True))} == {1004}
    own = questioned(2, writers=[2] * 14)
    assert 2 not in writers(limited(own))
    assert writers(limited(own, leave_out_own=False))[0] == 2


def test_an_allograph_type_limits_both_sides(collection, questioned):
    known = shard(collection | {"allograph": 7 * (collection["id"] % 28 == 0)})
    result = identify(known, questioned(2, allographs=[7, 7] + [0] * 12), allograph=7)
    assert sorted(pairs(result)) == [[1000, 28 * writer] for writer in range(6)]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"method": "best"}, "default, vote"),
        ({"top": 0}, "top"),
        ({"characters": "vowels"}, "lower"),
        ({"characters": ["Z"]}, "no questioned samples"),
        ({"writers": []}, "chosen writers"),
        ({"documents": []}, "no known samples"),
    ],
)
def test_impossible_search_is_refused_with_its_cause(collection, questioned, parameters, cause):
    with pytest.raises(BadInput, match=cause):
        identify(shard(collection), questioned(2), **parameters)


def validate(collection, **parameters):
    return analyses.validate.run({"known.0": shard(collection)}, parameters, silent)


def test_validation_draws_a_curve_for_each_method_and_set_of_characters(collection):
    curves = validate(collection)["curves"]
    sizes = {"all": 14, "lower": 8, "upper": 3, "digits": 3}
    assert [(c["method"], c["characters"], c["mean_questioned"], c["searches"]) for c in curves] == [
        (method, *size, 12) for method in ("default", "vote") for size in sizes.items()
    ]
    assert curves[0]["rates"] == [1] * 6
    assert all(c["rates"] == sorted(c["rates"]) and c["rates"][-1] == 1 for c in curves)


def test_validation_finds_nobody_whose_two_documents_are_in_different_hands(collection):
    mixed = collection | {"writer": (collection["writer"] + collection["document"] % 10) % 6}
    assert validate(mixed)["curves"][0]["rates"][0] == 0


def test_validation_gives_no_curve_without_such_characters(collection):
    digits = {
        name: values[np.strings.isdigit(collection["character"])] for name, values in collection.items()
    }
    assert [(c["searches"], c["rates"]) for c in validate(digits)["curves"][1:3]] == [(0, []), (0, [])]


def test_validation_refuses_writers_with_one_document_each(collection):
    with pytest.raises(BadInput, match="two documents"):
        validate(collection | {"document": collection["writer"]})


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 7)), max_size=30))
def test_no_document_is_on_both_sides_even_when_several_wrote_in_it(rows):
    labels, documents = np.array(rows, int).reshape(-1, 2).T
    try:
        rounds = plan_rounds(Samples(np.arange(len(rows)), labels, documents, labels, labels), 0)
    except BadInput:
        return
    for trial in rounds:
        assert set(labels[trial.known]) == set(labels)
        assert not set(documents[np.concatenate(trial.queries)]) & set(documents[trial.known])
