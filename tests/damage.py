"""Hypothesis strategies that spoil a sound file a little, so that a parser gets far into it."""

from hypothesis import strategies as st

_ODD = [
    None,
    True,
    -1,
    0,
    2**70,
    10**400,
    1e308,
    "",
    "\0",
    "\ud800",
    "x" * 400,
    "9999-12",
    [],
    [[]],
    {},
    {"": 1},
]
_PIECES = [b"", b"\n", b"\r", b"\0", b"0", b"9" * 12, b"\xff\xff\xff\xff", b"<", b"X", b'"', "²ß".encode()]


@st.composite
def damaged_bytes(draw, sound):
    content = bytearray(sound)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        piece = draw(st.sampled_from(_PIECES) | st.binary(max_size=2))
        content[start : start + draw(st.sampled_from([len(piece), 0, 1, 40]))] = piece
    return bytes(content)


def damaged_json(sound):
    """One value anywhere in it is replaced or left out."""
    return st.sampled_from(list(_spoilt(sound)))


def _spoilt(sound):
    yield from _ODD
    if isinstance(sound, dict):
        for key, value in sound.items():
            yield {other: sound[other] for other in sound if other != key}
            yield from (sound | {key: changed} for changed in _spoilt(value))
    elif isinstance(sound, list) and sound:
        yield from (sound[1:], sound * 2)
        yield from ([changed, *sound[1:]] for changed in _spoilt(sound[0]))
