"""Lattices, bases, closures and views against their definitions, worked out on Python sets."""

import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intaglio.errors import BadInput
from intaglio.lattice import (
    Explorer,
    KnownSignatures,
    MergedChecks,
    Pattern,
    TooManyConcepts,
    canonical_basis,
    classic_concepts,
    count_concepts,
    make_up_seizures,
    mixed_concepts,
    read_signatures,
)

VALUES = {"mixed": (1, 0), "classic": (1,), "failures": (0,)}


@st.composite
def tables(draw, shapes):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    documents, checks = (random.integers(low, high + 1) for low, high in draw(st.sampled_from(shapes)))
    cells = (random.random((documents, checks)) < random.uniform(0.1, 0.9, checks)).astype(np.int8)
    cells[random.random(cells.shape) < draw(st.sampled_from([0, 0.2]))] = -1
    return cells


TINY, SMALL, WIDE, TALL = ((0, 3), (0, 3)), ((1, 8), (1, 5)), ((2, 6), (60, 140)), ((100, 250), (4, 5))
any_table = tables([TINY, SMALL, SMALL, WIDE, TALL])


def as_set(pattern):
    return frozenset([(check, 1) for check in pattern.has] + [(check, 0) for check in pattern.lacks])


class Definition:
    def __init__(self, cells, kind):
        self.all = frozenset((check, value) for check in range(cells.shape[1]) for value in VALUES[kind])
        self.rows = [self.all & set(enumerate(row)) for row in cells.tolist()]
        self.intents = {self.all}
        for row in set(self.rows):
            self.intents |= {intent & row for intent in self.intents}

    def extent(self, intent):
        return [number for number, row in enumerate(self.rows) if intent <= row]

    def close(self, attributes):
        return self.all.intersection(*(row for row in self.rows if attributes <= row))


def covers(intents):
    found = set()
    for upper in intents:
        below = [lower for lower in intents if upper < lower]
        found |= {(upper, lower) for lower in below if not any(other < lower for other in below)}
    return found


def follow(attributes, rules):
    while gained := [then for premise, then in rules if premise <= attributes and not then <= attributes]:
        attributes = attributes.union(*gained)
    return attributes


@settings(max_examples=120)
@given(any_table, st.sampled_from(["mixed", "classic"]))
def test_concepts_extents_and_edges_match_the_definition(cells, kind):
    truth = Definition(cells, kind)
    concepts = (mixed_concepts if kind == "mixed" else classic_concepts)(cells == 1, cells >= 0)
    intents = [as_set(pattern) for pattern in concepts.patterns()]
    assert len(concepts) == len(truth.intents) == count_concepts(cells, classic=kind == "classic")
    assert set(intents) == truth.intents
    assert [extent.tolist() for extent in concepts.extents()] == [truth.extent(intent) for intent in intents]
    edges = [(intents[upper], intents[lower]) for upper, lower in concepts.edges()]
    assert len(edges) == len(set(edges))
    assert set(edges) == covers(truth.intents)


@settings(max_examples=100)
@given(tables([TINY, SMALL, TALL]), st.sampled_from(["mixed", "classic"]))
def test_basis_premises_are_the_pseudo_intents(cells, kind):
    truth = Definition(cells, kind)
    expected = {}
    for size in range(len(truth.all) + 1):
        for subset in map(frozenset, combinations(truth.all, size)):
            respects = all(closed <= subset for premise, closed in expected.items() if premise < subset)
            if respects and subset not in truth.intents:
                expected[subset] = truth.close(subset)
    basis = canonical_basis(cells, classic=kind == "classic")
    assert len(basis) == len(expected)
    assert {as_set(r.premise): as_set(r.premise) | as_set(r.conclusion) for r in basis} == expected
    assert [rule.support for rule in basis] == [len(truth.extent(as_set(rule.premise))) for rule in basis]


@settings(max_examples=10)
@given(tables([WIDE]), st.randoms(use_true_random=False))
def test_basis_of_over_64_checks_is_sound_complete_and_irredundant(cells, random):
    truth = Definition(cells, "mixed")
    rules = [(as_set(rule.premise), as_set(rule.conclusion)) for rule in canonical_basis(cells)]
    for _ in range(40):
        some = frozenset(random.sample(sorted(truth.all), random.randint(0, 3)))
        assert follow(some, rules) == truth.close(some)
    for premise, then in random.sample(rules, 20):
        assert follow(premise, [rule for rule in rules if rule != (premise, then)]) == premise


@given(any_table, st.randoms(use_true_random=False))
def test_closure_of_a_partial_signature_matches_the_definition(cells, random):
    truth = Definition(cells, "mixed")
    signature = np.full(cells.shape[1], -1)
    for check in random.sample(range(len(signature)), min(2, len(signature))):
        signature[check] = random.randint(0, 1)
    known = truth.all & set(enumerate(signature.tolist()))
    closure = KnownSignatures(cells).closure(signature)
    assert closure.support == len(truth.extent(known))
    assert as_set(closure.implied) == (truth.close(known) - known if closure.support else set())


def test_worked_example_has_the_published_counts(example):
    mixed, classic = mixed_concepts(example), classic_concepts(example)
    assert (len(mixed), len(mixed.edges()), len(canonical_basis(example))) == (13, 22, 10)
    assert (len(classic), len(classic.edges()), len(canonical_basis(example, classic=True))) == (9, 13, 2)
    assert len(mixed_concepts([*example, [1, 1, 0, 1]])) == 18


def test_result_does_not_depend_on_how_the_work_is_sliced(monkeypatch):
    cells = make_up_seizures(40, 9, 10, unexamined=0.1).cells
    whole, basis = mixed_concepts(cells), canonical_basis(cells)
    edges = whole.edges()
    monkeypatch.setattr("intaglio.lattice.concepts.SLICE", 50)
    monkeypatch.setattr("intaglio.lattice.basis.SLICE", 50)
    reports = []
    sliced = mixed_concepts(cells, progress=lambda done, step: reports.append(done))
    assert len(reports) > 10
    assert sliced.patterns() == whole.patterns()
    assert np.array_equal(sliced.edges(), edges)
    assert canonical_basis(cells) == basis


def test_work_stops_just_past_the_limit_and_says_what_to_do(example):
    assert len(mixed_concepts(example, limit=13)) == count_concepts(example, limit=13) == 13
    assert len(canonical_basis(example, limit=10)) == 10
    for limit in (1, 5, 12):
        for work in (mixed_concepts, count_concepts):
            with pytest.raises(TooManyConcepts, match="neighbourhood"):
                work(example, limit=limit)
    with pytest.raises(BadInput, match="more than 9 implications"):
        canonical_basis(example, limit=9)


def test_basis_of_an_endless_lattice_is_given_up(monkeypatch):
    monkeypatch.setattr("intaglio.lattice.basis.SLICE", 1000)
    monkeypatch.setattr("intaglio.lattice.basis.MAX_WORK", 10_000)
    with pytest.raises(BadInput, match="too many concepts"):
        canonical_basis(~np.eye(60, dtype=bool), classic=True)


def test_raising_from_progress_cancels_an_endless_lattice():
    def cancel(done, step):
        if done > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        count_concepts(np.eye(60, dtype=bool), progress=cancel)


@pytest.mark.parametrize(
    "arguments", [([1, 0],), ([[2]],), ([[np.nan]],), ([["x"]],), ([[1, 0]], [[True]]), (np.ones((1, 2001)),)]
)
def test_what_is_no_signature_table_is_refused(arguments):
    with pytest.raises(BadInput):
        mixed_concepts(*arguments)


def drawn_edges(view):
    return {(as_set(view.nodes[a].intent), as_set(view.nodes[b].intent)) for a, b in view.edges}


@given(any_table, st.sampled_from(list(VALUES)))
def test_whole_view_is_the_lattice_with_each_label_once(cells, kind):
    truth, explorer = Definition(cells, kind), Explorer(cells, kind=kind)
    view = explorer.whole()
    assert {as_set(node.intent) for node in view.nodes} == truth.intents
    assert drawn_edges(view) == covers(truth.intents)
    assert all(view.nodes[upper].level < view.nodes[lower].level for upper, lower in view.edges)
    assert sum(node.own_documents for node in view.nodes) == len(cells)
    merged = {check for group in view.merged for check in group.same + group.opposite}
    labels = sorted((label, as_set(node.intent)) for node in view.nodes for label in as_set(node.label))
    assert labels == sorted((one, truth.close({one})) for one in truth.all if one[0] not in merged)
    for node in view.nodes:
        assert explorer.rows_of(node.id).tolist() == truth.extent(as_set(node.intent))
        assert node.documents == len(truth.extent(as_set(node.intent)))
    assert len(truth.intents) == 1 or explorer.whole(len(truth.intents) - 1) is None


@given(any_table, st.sampled_from(list(VALUES)), st.randoms(use_true_random=False))
def test_neighbourhood_has_every_neighbour_but_an_empty_bottom(cells, kind, random):
    truth, explorer = Definition(cells, kind), Explorer(cells, kind=kind)
    node = random.choice(explorer.whole().nodes)
    centre = as_set(node.intent)
    near = {end for edge in covers(truth.intents) if centre in edge for end in edge if truth.extent(end)}
    view = explorer.neighbourhood([node.id], neighbours=1000)
    assert {as_set(drawn.intent) for drawn in view.nodes} == near | {centre}
    assert view.focus == node.id
    short = explorer.neighbourhood([node.id], neighbours=1)
    hidden = next(drawn.hidden_neighbours for drawn in short.nodes if drawn.id == node.id)
    assert len(short.nodes) + hidden == len(view.nodes)


@given(tables([SMALL, WIDE]), st.sampled_from(list(VALUES)))
def test_overview_has_the_concepts_of_each_check_and_document(cells, kind):
    truth = Definition(cells, kind)
    expected = {truth.close({one}) for one in truth.all if truth.extent({one})} | set(truth.rows)
    view = Explorer(cells, kind=kind).overview()
    assert {as_set(node.intent) for node in view.nodes} == expected | {truth.close(set())}


def test_new_signature_is_drawn_below_all_its_upper_neighbours(example):
    view = Explorer(example).around_signature([1, 1, 0, 1])
    ids = [node.id for node in view.nodes]
    assert view.nodes[ids.index(view.focus)].documents == 0
    assert {ids[upper] for upper, lower in view.edges if ids[lower] == "1101"} == {"1.01", "110.", ".101"}
    assert {"1001", "1100", "0101"} <= set(ids)
    wider = Explorer(example).around_signature([1, 1, 0, 1], ["1.01"])
    assert {node.id for node in wider.nodes} > set(ids)


def test_equal_and_opposite_checks_are_merged_and_counts_weigh_rows():
    view = Explorer([[1, 1, 0, 1], [0, 0, 1, 1]], [7, 2]).whole()
    assert view.merged == (MergedChecks(0, (1,), (2,)),)
    assert {(node.label, node.documents) for node in view.nodes} == {
        (Pattern((3,), ()), 9),
        (Pattern((0,), ()), 7),
        (Pattern((), (0,)), 2),
        (Pattern((), (3,)), 0),
    }


def test_node_of_another_model_is_refused(example):
    with pytest.raises(BadInput, match="does not fit"):
        Explorer(example).neighbourhood(["1.0"])


@pytest.mark.data
def test_reference_contexts_give_every_expected_figure(data):
    expected = json.loads((data / "contexts" / "expected.json").read_text())
    assert expected
    for name, figures in expected.items():
        cells = read_signatures(data / "contexts" / name).cells
        assert (*cells.shape, cells.sum()) == (figures["objects"], figures["attributes"], figures["crosses"])
        for kind, build in (("classic", classic_concepts), ("mixed", mixed_concepts)):
            wanted = figures[kind]
            if wanted["concepts"]:
                assert len(build(cells)) == wanted["concepts"], (name, kind)
            if wanted["cover_edges"]:
                assert len(build(cells).edges()) == wanted["cover_edges"], (name, kind)
            if wanted["canonical_basis"]:
                assert len(canonical_basis(cells, classic=kind == "classic")) == wanted["canonical_basis"]
