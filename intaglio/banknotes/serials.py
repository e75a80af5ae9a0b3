"""Serial numbers: one spelling for matching, and a check where the scheme is known."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

from stdnum.eu import banknote
from stdnum.exceptions import InvalidChecksum, InvalidComponent, ValidationError

from intaglio.errors import BadInput

MAX_LENGTH = 40
# Cyrillic and Greek capitals that are printed like Latin ones, and so get typed either way.
_LOOKALIKES = str.maketrans("АВЕКМНОРСТХΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEKMHOPCTXABEZHIKMNOPTYX")


@dataclass(frozen=True)
class SerialCheck:
    serial: str
    status: Literal["valid", "invalid", "unchecked"]
    message: str

    @property
    def linkable(self) -> bool:
        """Whether an equal serial elsewhere is a link. One that is missing or partly unread is not."""
        return "?" not in self.serial and any(character.isdigit() for character in self.serial)


def normalise_serial(typed: str) -> str:
    """Capitals and digits without spaces or punctuation. `?` (an unread character) and `*` are kept."""
    serial = "".join(
        str(unicodedata.decimal(character, character))
        for character in unicodedata.normalize("NFKC", typed).upper().translate(_LOOKALIKES).replace("★", "*")
        if character.isalnum() or character in "?*"
    )
    if len(serial) > MAX_LENGTH:
        raise BadInput(f"A serial number has at most {MAX_LENGTH} characters. Enter one for each note.")
    return serial


def check_serial(typed: str, currency: str) -> SerialCheck:
    """`currency` is an ISO 4217 code. An invalid serial is a finding to record, not an error."""
    serial = normalise_serial(typed)
    if not serial or "?" in serial:
        return SerialCheck(serial, "unchecked", "The serial number was not read in full.")
    if currency.strip().upper() != "EUR":
        return SerialCheck(serial, "unchecked", "No check is known for this currency's serial numbers.")
    try:
        banknote.validate(serial)
    except InvalidChecksum:
        fault = "The check digit is wrong."
    except InvalidComponent:
        fault = "It does not start with the letter of a known issuer or printer."
    except ValidationError:
        fault = "A euro serial number has one letter and 11 digits, or two letters and 10 digits."
    else:
        return SerialCheck(serial, "valid", "The check digit is right. Forgers copy valid numbers too.")
    return SerialCheck(serial, "invalid", f"{fault} Compare what was entered with the note.")
