import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from intaglio.lattice import KnownSignatures, Register, SeriesModel

CHECKS = 4
documents = st.tuples(
    st.lists(st.sampled_from([1, 0, -1]), min_size=CHECKS, max_size=CHECKS), st.integers(0, 3)
)
revisions = st.lists(st.dictionaries(st.integers(1, 9), st.none() | documents), max_size=6)


def revise(register, changes):
    kept = sorted(key for key, document in changes.items() if document)
    cells = np.array([changes[key][0] for key in kept], np.int8).reshape(-1, CHECKS)
    withdrawn = [key for key in changes if key not in kept]
    return register.revised(kept, cells, [changes[key][1] for key in kept], kept, withdrawn)


@given(revisions)
def test_any_run_of_revisions_equals_counting_afresh(revisions):
    register, truth = Register(CHECKS), {}
    for changes in revisions:
        register = revise(register, changes)
        truth = {key: document for key, document in (truth | changes).items() if document}
    rows = zip(register.cells.tolist(), register.series.tolist(), strict=True)
    assert dict(zip(register.keys.tolist(), rows, strict=True)) == truth
    assert (register.rows == KnownSignatures(register.cells).rows).all()
    groups = {}
    for key, (cells, series) in truth.items():
        if 1 in cells and cells.count(-1) <= 1:
            groups.setdefault(series or -key, []).append([{1: 1, 0: -1, -1: 0}[cell] for cell in cells])
    mixture, names = register.mixture(SeriesModel.empty(CHECKS))
    found = {
        name: (size, votes)
        for name, size, votes in zip(names, mixture.sizes, mixture.votes.tolist(), strict=True)
    }
    assert found == {name: (len(votes), np.sum(votes, axis=0).tolist()) for name, votes in groups.items()}


def test_a_revision_leaves_the_old_register_as_it_was():
    old = revise(Register(CHECKS), {1: ([1, 0, 0, 1], 7), 2: ([1, 0, 1, 1], 7)})
    revise(old, {1: ([0, 0, 0, 1], 0), 2: None})
    old.blanked(np.array([0]))
    assert old.exact([1, 0, 0, 1]).tolist() == [0]
    assert old.mixture(SeriesModel.empty(CHECKS))[0].votes.tolist() == [[2, -2, 0, 2]]


def test_a_document_is_weighed_without_itself_and_without_barred_groups():
    register = revise(Register(CHECKS), {1: ([1, 0, 0, 1], 7), 2: ([1, 0, 1, 1], 7), 3: ([0, 1, 1, 1], 0)})
    mixture, names = register.mixture(SeriesModel.empty(CHECKS), register.rows_of([1]), barred=[-3])
    assert (names.tolist(), mixture.sizes.tolist(), mixture.votes.tolist()) == ([7], [1], [[1, -1, 1, 1]])
