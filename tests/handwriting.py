"""Invented writers for tests, added through the product's services."""

from apps.writers.services import intake, samples
from intaglio.handwriting import made_up
from tests.world import picture

TEXT = "Good dog 47"


def scan_of(written, name="scan.png"):
    return picture(written.pixels, name, dpi=(written.dpi, written.dpi))


def add_page(user, writer, hand, seed=0, text=TEXT, **details):
    """A new document of one page by invented writer number `hand`, with every letter cut."""
    written = made_up.write(hand, text, seed=seed, dpi=200)
    page = intake.add_scans(user, writer, files=[scan_of(written)], **details).row
    drafts = [samples.draft(page, outline=one.outline, character=one.character) for one in written.letters]
    samples.save_samples(user, page, drafts)
    return page


def add_writer(user, case, hand, kind="known", seeds=(0,), **details):
    writer = intake.add_writer(user, case, kind=kind, **details)
    for seed in seeds:
        add_page(user, writer, hand, seed)
    return writer
