from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from intaglio.banknotes import clusters, explore
from intaglio.banknotes.distances import nearest
from intaglio.banknotes.statistics import Summary
from intaglio.errors import BadInput


@given(st.lists(st.integers(-1000, 1000), min_size=4, unique=True))
def test_summary_agrees_with_scipy(numbers):
    summary = Summary.of(np.array(numbers, dtype=float))
    assert summary.skewness == pytest.approx(stats.skew(numbers, bias=False), abs=1e-9)
    assert summary.excess_kurtosis == pytest.approx(stats.kurtosis(numbers, bias=False), abs=1e-9)


def test_constant_column_has_no_shape():
    summary = Summary.of(np.full(7, 0.1))
    assert (summary.sd, summary.skewness, summary.excess_kurtosis) == (0, None, None)


@pytest.mark.parametrize("width", [2, 12])
def test_nearest_agrees_with_brute_force(width):
    points, queries = np.random.default_rng(0).normal(size=(2, 80, width))
    distances, rows = nearest(points, queries, 3)
    assert rows.tolist() == cdist(queries, points).argsort()[:, :3].tolist()
    assert distances == pytest.approx(np.sort(cdist(queries, points))[:, :3])


@pytest.mark.parametrize("count", [1, 2, 7, 50])
def test_clusters_agree_with_scipy(made_up, count):
    reference = made_up(30, 20, gap=2)
    expected = fcluster(linkage(stats.zscore(reference.values), "ward"), count, "maxclust")
    hierarchy = clusters.Hierarchy.of(reference)
    assert adjusted_rand_score(expected, hierarchy.labels(count)) == 1
    assert len(hierarchy.clusters(count)["links"]) == count - 1


def test_large_set_is_clustered_through_a_sample(made_up, monkeypatch):
    monkeypatch.setattr(clusters, "EXACT", 40)
    cut = clusters.Hierarchy.of(made_up(300, 200, gap=20, width=1)).clusters(2)
    assert cut["sampled"] == 40
    assert sorted((c["size"], c["forged_share"]) for c in cut["clusters"]) == [(200, 1), (300, 0)]


def test_capping_tames_a_mistyped_value_and_still_lists_it(made_up):
    reference = made_up(100, 100)
    values = reference.values.copy()
    values[4, 1] = 5000
    found = explore(replace(reference, values=values), [3], cap=1)
    assert found["summary"]["m1"]["max"] < 4
    assert found["outliers"]["m1"]["furthest"][0] == {"id": "5", "value": 5000, "forged": False}
    assert [sum(found["histograms"]["m1"][part]) for part in ("all", "genuine", "forged")] == [200, 100, 100]
    assert [cut["count"] for cut in found["clusterings"]] == [3, 5, 10, 20]
    assert found["isolation"]["auc"] > 0.8
    root, *leaves = found["tree"]
    assert (root["feature"], root["x"]) == ("m0", 0.5)
    assert [(leaf["says"], leaf["x"], leaf["depth"]) for leaf in leaves] == [
        ("genuine", 0, 1),
        ("forged", 1, 1),
    ]


def test_single_note_can_be_explored(made_up):
    found = explore(made_up(1, 0))
    assert (found["summary"]["m0"]["sd"], found["isolation"], found["tree"]) == (None, None, None)


@pytest.mark.parametrize("options", [{"clusters": [0]}, {"cap": 50}, {"cap": float("nan")}, {"depth": 9}])
def test_option_out_of_range_is_refused(made_up, options):
    with pytest.raises(BadInput):
        explore(made_up(5, 5), **options)
