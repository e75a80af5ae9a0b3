"""Made-up prints as uploads, and a force whose supervisor has accepted the shipped model."""

from functools import cache

from apps.analyses import queue
from apps.fingerprints.models import PLACES, Alteration
from apps.fingerprints.services import networks
from intaglio.fingerprints import made_up_print, screen
from tests.world import picture

drawn = cache(made_up_print)


def print_file(hand="right", finger="middle", alteration="none", name=None, seed=41, **options):
    return picture(
        drawn(seed, hand, finger, alteration).grey,
        name or f"{hand}_{finger}.png",
        compress_level=1,
        **options,
    )


def kind_found(finger="middle"):
    """What the library calls the obliterated print of that right finger, so that no test rests on the weights."""
    screening = screen(drawn(41, "right", finger, "obliteration").grey)
    assert screening.altered
    return Alteration(screening.alteration)


def ten(**changes):
    """An upload for each finger. `left_thumb=("left", "little")` puts another print in that box."""
    return {"_".join(place): print_file(*changes.get("_".join(place), place)) for place in PLACES}


def accepted_model(world):
    model = networks.add_shipped(world.examiner)
    queue.run(model.inspection_id)
    networks.accept(world.supervisor, model)
    return model
