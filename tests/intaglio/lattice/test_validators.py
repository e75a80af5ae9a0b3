from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from intaglio.errors import BadInput
from intaglio.lattice import VALIDATORS, validate

# The specimens of ICAO Doc 9303.
TD1 = "I<UTOD231458907<<<<<<<<<<<<<<<\n7408122F1204159UTO<<<<<<<<<<<6\nERIKSSON<<ANNA<MARIA<<<<<<<<<<"
TD2 = "I<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<\nD231458907UTO7408122F1204159<<<<<<<6"
TD3 = "P<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<\nL898902C36UTO7408122F1204159ZE184226B<<<<<10"
LONG = "I<UTOD23145890<7349<<<<<<<<<<<\n3407127M9507122UTO<<<<<<<<<<<2\nSTEVENSON<<PETER<JOHN<<<<<<<<<"
VISA = "V<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<\nL8988901C4XXX4009078F96121096ZE184226B<<<<<<"


@pytest.mark.parametrize(
    ("validator", "zone", "number"),
    [
        ("mrz_td1", TD1, "D23145890"),
        ("mrz_td2", TD2, "D23145890"),
        ("mrz_td3", TD3, "L898902C3"),
        ("mrz_td1", LONG, "D23145890734"),
        ("mrz_td3", VISA, "L8988901C"),
    ],
)
def test_specimens_pass_however_a_phone_types_them(validator, zone, number):
    judgement = validate(validator, zone)
    assert (judgement.faults, judgement.document_number, judgement.text) == ((), number, zone)
    assert validate("mrz", zone.lower().replace("\n", " \r\n").replace("<<", "«")) == judgement


@pytest.mark.parametrize("zone", [TD1, TD2, TD3])
def test_any_one_changed_digit_fails(zone):
    for place, character in enumerate(zone):
        if character.isdigit():
            assert not validate("mrz", f"{zone[:place]}{(int(character) + 1) % 10}{zone[place + 1 :]}").passed


def test_fault_names_its_field():
    assert validate("mrz", TD3.replace("7408122", "7408123")).faults[0] == (
        "The check digit of the date of birth is 3, but should be 2."
    )
    assert "The date of birth cannot exist." in validate("mrz", TD3.replace("740812", "740230")).faults


@pytest.mark.parametrize(
    ("validator", "right", "wrong"),
    [
        ("ro.cnp", "1630615 123457", "1630615123458"),
        ("ro.cnp", "1630615123457", "1632215123457"),
        ("es.dni", "54.362.315-k", "54362315Z"),
        ("es.nie", "x-2482300-w", "X2482300A"),
        ("it.codicefiscale", "rcc mnl 83s18 d969h", "RCCMNL83S18D969A"),
    ],
)
def test_national_numbers(validator, right, wrong):
    assert validate(validator, right).passed
    assert not validate(validator, wrong).passed


@pytest.mark.parametrize(
    ("validator", "typed"),
    [
        ("mrz_td3", TD1),
        ("mrz", TD3[:-1]),
        ("mrz", TD3.replace("7408", "74O8")),
        ("mrz", TD3.replace("A", "Ä")),
        ("es.dni", "5436231K"),
        ("es.dni", " "),
        ("os.path", "1"),
    ],
)
def test_mistyped_text_is_not_judged(validator, typed):
    with pytest.raises(BadInput):
        validate(validator, typed)


@given(st.one_of(st.text(max_size=20), st.text("0123456789X", min_size=8, max_size=16)))
def test_every_validator_judges_or_refuses_any_text(typed):
    for validator in VALIDATORS:
        with suppress(BadInput):
            assert isinstance(validate(validator, typed).text, str)
