import numpy as np
import pytest
from scipy.ndimage import minimum_filter

from intaglio.errors import BadInput
from intaglio.handwriting import Gallery, VoteGallery
from intaglio.handwriting.gallery import FLOOR
from intaglio.handwriting.prior import shipped_prior

BLANK = np.full((20, 20), 255, np.uint8)


def enrol(method, hand, writers, labels=None):
    images = [crop for writer in writers for crop in hand(writer, 1)]
    return method.build(images, np.repeat(writers, len(hand.text)), list(labels or hand.text) * len(writers))


@pytest.fixture(scope="module")
def three(hand):
    return enrol(Gallery, hand, [1, 2, 3])


@pytest.mark.parametrize("method", [Gallery, VoteGallery])
@pytest.mark.parametrize("writers", [[1], [1, 2], [1, 2, 3], [1, 2, 3, 4, 5, 6]])
def test_writer_is_found_from_one_sample_of_each_character(hand, method, writers):
    gallery = enrol(method, hand, writers)
    for writer in writers:
        ranking = gallery.rank(hand(writer, 2), hand.text)
        assert ranking[0].writer == writer
        assert sorted(each.writer for each in ranking) == writers
        assert (np.diff([each.score for each in ranking]) < 0).all()


def test_writer_is_found_with_a_broader_pen_at_another_resolution(hand, three):
    for writer in (1, 2, 3):
        crops = [minimum_filter(crop, 3) for crop in hand(writer, 2, dpi=400)]
        assert three.rank(crops, hand.text)[0].writer == writer


def test_characters_of_another_alphabet_are_learned_from_the_collection(hand):
    cyrillic = "бвгджзиклБГДЖЗ"
    gallery = enrol(Gallery, hand, [1, 2, 3], cyrillic)
    assert [gallery.rank(hand(writer, 2), cyrillic)[0].writer for writer in (1, 2, 3)] == [1, 2, 3]


def test_an_unfamiliar_character_that_one_writer_alone_has_tells_nothing(hand):
    images = [*hand(1, 1), *hand(2, 1), hand(2, 2)[0]]
    gallery = Gallery.build(images, [1] * 14 + [2] * 15, hand.text * 2 + "ñ")
    ranking = gallery.rank([hand(1, 2)[0]], ["n\N{COMBINING TILDE}"])
    assert [each.score for each in ranking] == pytest.approx([0, 0], abs=1e-4)


def test_one_wrongly_labelled_crop_costs_no_more_than_the_floor(hand, three):
    clean = three.rank(hand(1, 2)[1:], hand.text[1:])[0]
    spoilt = three.rank([hand(3, 1)[0], *hand(1, 2)[1:]], hand.text)[0]
    assert spoilt.writer == 1
    assert clean.score + FLOOR - 1e-3 <= spoilt.score < clean.score


def test_the_prior_takes_on_a_collections_spread_by_the_share_given():
    def total(prior):
        return prior.within[-1] + prior.between[-1] + prior.general

    prior, found = shipped_prior(), np.cov(np.random.default_rng(0).normal(size=(96, 300)))
    adapted = prior.adapted(found, 0.75)
    assert total(adapted) == pytest.approx(0.75 * found + 0.25 * total(prior), abs=1e-4)


def test_blank_crops_and_characters_that_nobody_has_change_nothing(hand, three):
    crops = [*hand(1, 2), BLANK, hand(1, 2)[0]]
    assert three.rank(crops, hand.text + "aZ") == three.rank(hand(1, 2), hand.text)


def test_a_search_with_nothing_to_compare_is_refused(hand, three):
    with pytest.raises(BadInput, match="Cut known samples of Z"):
        three.rank(hand(1, 2)[:1], "Z")
    with pytest.raises(BadInput, match="no questioned samples"):
        three.rank([BLANK], "a")
    with pytest.raises(BadInput, match="no known samples"):
        Gallery.build([], [], [])
    with pytest.raises(BadInput, match="14 images"):
        Gallery.build(hand(1, 1), [1], "a")


@pytest.mark.data
def test_unseen_real_writers_are_found_far_more_often_than_by_the_vote(data):
    with np.load(data / "handwriting" / "unipen.npz") as file:
        images, writers, characters, places = (file[k] for k in ("images", "writer", "character", "qrank"))
    found = {}
    for method in (Gallery, VoteGallery):
        gallery = method.build(images[places < 0], writers[places < 0], characters[places < 0])
        queries = {writer: (writers == writer) & (places >= 0) & (places < 30) for writer in set(writers)}
        found[method] = sum(gallery.rank(images[q], characters[q])[0].writer == w for w, q in queries.items())
    assert found[Gallery] >= 20
    assert 12 <= found[VoteGallery] <= 16
