import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio.banknotes import check_serial, normalise_serial


@pytest.mark.parametrize("typed", ["p 3600-7033.744", "Ｐ３6007033744", "Р36007033744\u200b", "P٣6007033744"])
def test_spellings_of_one_serial_match(typed):
    assert normalise_serial(typed) == "P36007033744"


@given(st.text(st.characters(max_codepoint=0x4FF), max_size=12))
def test_normalising_twice_changes_nothing(typed):
    assert normalise_serial(normalise_serial(typed)) == normalise_serial(typed)


@pytest.mark.parametrize(
    ("typed", "currency", "status", "linkable"),
    [
        ("P36007033744", "eur", "valid", True),
        ("P36007033743", "EUR", "invalid", True),
        ("P3600703374", "EUR", "invalid", True),
        ("A36007033741", "EUR", "invalid", True),
        ("P360070337??", "EUR", "unchecked", False),
        ("MB 12345678 *", "USD", "unchecked", True),
        ("n/a", "USD", "unchecked", False),
        (" - ", "EUR", "unchecked", False),
    ],
)
def test_only_whole_euro_serials_are_checked(typed, currency, status, linkable):
    checked = check_serial(typed, currency)
    assert (checked.status, checked.linkable) == (status, linkable)
