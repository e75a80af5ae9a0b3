from dataclasses import replace

import numpy as np
import pytest
import pywt
from scipy import stats
from skimage.measure import shannon_entropy

from intaglio import banknotes
from intaglio.banknotes import SPECIMEN_RECIPE, SPECIMEN_REGION, Recipe, Region, specimen
from intaglio.errors import BadInput
from intaglio.images import Scan

NOTE = specimen("genuine", 0)


def test_measurements_are_the_documented_moments_and_entropy():
    grey = NOTE.grey[150:350, 130:330]
    coarse, first = pywt.dwt2(grey.astype(float), "db2")
    details = np.concatenate([np.ravel(first), np.ravel(pywt.dwt2(coarse, "db2")[1])])
    expected = [details.var(), stats.skew(details), stats.kurtosis(details), shannon_entropy(grey)]
    assert SPECIMEN_RECIPE.measure(NOTE, SPECIMEN_REGION) == pytest.approx(expected)


def test_roughly_marked_region_is_measured_at_the_size_of_the_recipe():
    assert SPECIMEN_RECIPE.window(NOTE, Region(120, 160, 220, 180)) == SPECIMEN_REGION


def test_recipe_is_recovered_from_its_key_but_never_from_a_table():
    assert Recipe.from_key(Recipe.like(NOTE, SPECIMEN_REGION).key) == SPECIMEN_RECIPE
    with pytest.raises(BadInput, match="not measured from scans"):
        Recipe.from_key(banknotes.FROM_TABLE)


@pytest.mark.parametrize(
    ("scan", "region", "message"),
    [
        (Scan(NOTE.pixels, 600), SPECIMEN_REGION, "again at 300 dpi"),
        (Scan(NOTE.pixels, None), SPECIMEN_REGION, "resolution"),
        (NOTE, Region(0, 0, 400, 200), "17 × 17 mm"),
        (NOTE, Region(-1, 0, 200, 200), "edge"),
        (NOTE, Region(0, 301, 200, 200), "edge"),
        (Scan(np.full((400, 400), 200, np.uint8), 300), SPECIMEN_REGION, "blank"),
    ],
)
def test_scan_that_cannot_be_compared_is_refused(scan, region, message):
    with pytest.raises(BadInput, match=message):
        SPECIMEN_RECIPE.measure(scan, region)


def test_made_up_scans_are_judged_and_linked_by_their_process():
    reference = banknotes.specimen_set(genuine=30, inkjet=12, laser=12)
    model = banknotes.fit(reference).model
    processes = ["genuine", "inkjet", "inkjet", "laser", "offset"]
    notes = SPECIMEN_RECIPE.notes([(specimen(p, 100 + n), SPECIMEN_REGION) for n, p in enumerate(processes)])
    grounds = [finding["grounds"] for finding in banknotes.judge(reference, model, notes)]
    assert grounds == ["genuine", "forged", "forged", "forged", "novel"]
    seized = replace(notes, values=notes.values[1:], groups=tuple("ABCD"))
    assert [cluster.seizures for cluster in banknotes.like_forgeries(reference, seized)] == [["A", "B"]]
