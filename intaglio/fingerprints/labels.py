"""The words for hands, fingers and alterations, in the order in which the network counts them."""

HANDS = ("left", "right")
FINGERS = ("thumb", "index", "middle", "ring", "little")
PLACES = tuple((hand, finger) for hand in HANDS for finger in FINGERS)
KINDS = ("obliteration", "central_rotation", "z_cut")
UNALTERED = "none"
SEXES = ("M", "F")


def other_hand(place: int) -> int:
    return (place + len(FINGERS)) % len(PLACES)
