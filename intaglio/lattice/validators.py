"""Judges of what an officer types from a document.

A failure is a flag for the officer to confirm, never a verdict: genuine numbers have failed before. Text that
cannot be judged, being most likely mistyped, raises BadInput.
"""

import calendar
import re
import unicodedata
from dataclasses import dataclass
from importlib import import_module

from stdnum.exceptions import InvalidChecksum, InvalidComponent, ValidationError

from intaglio.errors import BadInput

ZONES = {"mrz_td1": (3, 30), "mrz_td2": (2, 36), "mrz_td3": (2, 44)}
"""Lines and their length, from ICAO Doc 9303 parts 5, 6 and 4."""

VALIDATORS = {
    "mrz": "Machine-readable zone, any size",
    "mrz_td1": "Machine-readable zone of a card (TD1, 3 lines of 30)",
    "mrz_td2": "Machine-readable zone of a large card (TD2, 2 lines of 36)",
    "mrz_td3": "Machine-readable zone of a passport (TD3, 2 lines of 44)",
    "be.nn": "Belgian national number",
    "br.cpf": "Brazilian CPF",
    "bg.egn": "Bulgarian EGN",
    "cl.rut": "Chilean RUT",
    "hr.oib": "Croatian OIB",
    "cz.rc": "Czech birth number",
    "nl.bsn": "Dutch BSN",
    "ec.ci": "Ecuadorian identity number",
    "ee.ik": "Estonian personal code",
    "fi.hetu": "Finnish personal identity code",
    "fr.nir": "French NIR",
    "it.codicefiscale": "Italian codice fiscale",
    "lt.asmens": "Lithuanian personal code",
    "no.fodselsnummer": "Norwegian birth number",
    "pl.pesel": "Polish PESEL",
    "pt.cc": "Portuguese citizen card number",
    "ro.cnp": "Romanian CNP",
    "sk.rc": "Slovak birth number",
    "si.emso": "Slovenian EMŠO",
    "za.idnr": "South African identity number",
    "es.dni": "Spanish DNI",
    "es.nie": "Spanish NIE",
    "se.personnummer": "Swedish personal identity number",
    "tr.tckimlik": "Turkish identity number",
    "ua.rntrc": "Ukrainian taxpayer number",
}
"""The name of a national number is that of its module in python-stdnum."""


@dataclass(frozen=True)
class Judgement:
    faults: tuple[str, ...]
    text: str  # as it was judged, without separators
    document_number: str | None = None  # from a machine-readable zone

    @property
    def passed(self) -> bool:
        return not self.faults


def validate(validator: str, typed: str) -> Judgement:
    if validator not in VALIDATORS:
        raise BadInput(f"There is no validator named {validator!r}. Choose one of {', '.join(VALIDATORS)}.")
    text = "".join(unicodedata.normalize("NFKC", typed).upper().split())
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)  # An Arabic keyboard has digits of its own.
    if not text:
        raise BadInput("Type what is printed on the document, or mark the check as not examined.")
    return _zone(validator, text) if validator.startswith("mrz") else _number(validator, text)


def check_digit(characters: str) -> str:
    """ICAO Doc 9303 part 3: A to Z count as 10 to 35 and < as 0, weighted 7, 3, 1, modulo 10."""
    values = (0 if character == "<" else int(character, 36) for character in characters)
    return str(sum(value * (7, 3, 1)[place % 3] for place, value in enumerate(values)) % 10)


def _number(validator: str, text: str) -> Judgement:
    number = import_module(f"stdnum.{validator}")
    if validator in ("es.dni", "es.nie", "ro.cnp", "it.codicefiscale"):
        text = re.sub(r"[.\-]", "", text)
    try:
        return Judgement((), number.validate(text))
    except InvalidChecksum:
        return Judgement(("The check character does not fit the rest of the number.",), number.compact(text))
    except InvalidComponent:
        fault = "A part of the number, such as its date or region, cannot exist."
        return Judgement((fault,), number.compact(text))
    except ValidationError:
        raise BadInput(
            f"This does not have the length and form of a {VALIDATORS[validator]}. Compare it with the "
            "document. If it is printed just so, mark the check as failed."
        ) from None


def _zone(validator: str, text: str) -> Judgement:
    # Phone keyboards turn << into a quotation mark.
    text = text.replace("«", "<<").replace("‹", "<")
    if stray := re.search(r"[^A-Z0-9<]", text):
        raise BadInput(f"A machine-readable zone has only A to Z, digits and <, but this has {stray[0]!r}.")
    sizes = [size for name, size in ZONES.items() if validator in ("mrz", name)]
    length = next((length for lines, length in sizes if lines * length == len(text)), None)
    if length is None:
        expected = " or ".join(f"{lines} lines of {length}" for lines, length in sizes)
        raise BadInput(
            f"The zone should have {expected} characters, but {len(text)} were typed. Count each <."
        )
    first, second = text[:length], text[length : 2 * length]
    if length == 30:
        number, optional, birth, sex, expiry = first[5:15], first[15:], second[:7], second[7], second[8:15]
        whole = first[5:] + birth + expiry + second[18:]
    else:
        number, optional, birth, sex, expiry = (
            second[:10],
            second[28:-1],
            second[13:20],
            second[20],
            second[21:28],
        )
        whole = number + birth + second[21:]
    if re.search(r"[A-Z]", birth + expiry):
        raise BadInput("A date in the zone has a letter in it. Look for O typed for 0, or I for 1.")

    # A visa (part 7) has the size of a TD2 or TD3, but no check digit after its dates.
    visa = length != 30 and text[0] == "V"
    if length != 44 and number[-1] == "<" and optional[0] != "<":
        # A long number runs on into the optional data, and ends with its check digit.
        number = number[:-1] + optional.partition("<")[0]
    fields = {"document number": number, "date of birth": birth, "date of expiry": expiry}
    if length == 44 and not visa and optional.strip("<"):
        fields["personal number"] = optional
    if not visa:
        fields["zone as a whole"] = whole
    faults = [
        f"The check digit of the {name} is {field[-1]}, but should be {check_digit(field[:-1])}."
        for name, field in fields.items()
        if field[-1] != check_digit(field[:-1])
    ]
    faults += [
        f"The {name} cannot exist."
        for name in ("date of birth", "date of expiry")
        if not _is_date(fields[name])
    ]
    if sex not in "MFX<":
        faults.append(f"The sex is given as {sex}, where M, F or < belongs.")
    lines = "\n".join(text[start : start + length] for start in range(0, len(text), length))
    return Judgement(tuple(faults), lines, number[:-1].replace("<", ""))


def _is_date(field: str) -> bool:
    """YYMMDD. An unknown part is filled with <, or by some issuers with 00."""
    year, month, day = (int(part) if part.isdigit() else 0 for part in (field[:2], field[2:4], field[4:6]))
    return month <= 12 and day <= calendar.monthrange(2000 + year, month or 1)[1]
