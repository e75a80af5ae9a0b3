"""Writes the made-up files that the manual's examples read: python -m docs.examples FOLDER"""

import sys
from pathlib import Path

import numpy as np

from intaglio import fingerprints, images, lattice, loops
from intaglio.handwriting.made_up import write
from intaglio.tables import write_csv

CHECKS = ("microprint", "hologram", "rosette", "seal", "typeface", "check digit")
DPI = 600


def signatures():
    cells = lattice.make_up_seizures(24, len(CHECKS), 3, slip=0.01, seed=2).cells.tolist()
    yield "seizures.csv", write_csv(["id", *CHECKS], [[f"d{n}", *row] for n, row in enumerate(cells, 1)])


def crops(writer, text, page):
    written = write(writer, text, seed=page, dpi=DPI)
    for letter in written.letters:
        left, top, right, bottom = letter.box
        yield letter.character, written.pixels[top:bottom, left:right]


def characters():
    """Of the three known writers, the second wrote the letter."""
    hands = {"known.csv": [("A", 1, 0), ("B", 2, 0), ("C", 3, 0)], "letter.csv": [("letter", 2, 1)]}
    for table, pages in hands.items():
        rows = []
        for name, writer, page in pages:
            for number, (character, crop) in enumerate(crops(writer, "pay by friday", page)):
                rows.append([f"crops/{name}-{number}.png", name, character])
                yield rows[-1][0], images.png(crop, DPI)
        yield table, write_csv(["file", "writer", "character"], rows)


def letters_o():
    """The suspect wrote the note."""
    for folder, count, page in (("suspect", 6, 0), ("note", 3, 1)):
        for number, (_, crop) in enumerate(crops(99, "o " * count, page), 1):
            yield f"{folder}/o{number}.png", images.png(crop, DPI)
    population = [
        loops.Loop(
            f"{writer}/{page}/{n}", str(writer), str(page), "o", loops.area_mm2(o.area_px, DPI), o.a, o.b
        )
        for writer in range(1, 13)
        for page in (1, 2)
        for n, o in enumerate(loops.measure_loops(write(writer, "o " * 6, seed=page, dpi=DPI).pixels).loops)
        if o.area_px > 1000  # Smaller ones are in the page's stamp.
    ]
    measured = loops.LoopSet.of(population, loops.Procedure().name, loops.MILLIMETRES)
    yield "population.csv", write_csv(*loops.loop_table(measured))


def prints():
    rows = [["prints/1.png", "1", "none", "right", "thumb"], ["prints/2.png", "1", "z_cut", "left", "index"]]
    for file, subject, alteration, hand, finger in rows:
        drawn = fingerprints.made_up_print(int(subject), hand, finger, alteration)
        yield file, images.png(drawn.grey, drawn.dpi)
    yield "prints.csv", write_csv(["file", "subject", "alteration", "hand", "finger"], rows)


def banknotes():
    random, sizes = np.random.RandomState(0), {"genuine": [141.5, 8.3], "forged": [139.4, 10.5]}
    rows = [[kind, *random.normal(sizes[kind], 0.4).round(2).tolist()] for kind in sizes for _ in range(30)]
    yield "notes.csv", write_csv(["status", "diagonal", "margin"], rows)
    seized = [["n1", 141.4, 8.4], ["n2", 139.5, 10.4], ["n3", 150.0, 4.0]]
    yield "seized.csv", write_csv(["id", "diagonal", "margin"], seized)


def write_examples(folder):
    for made in (signatures, characters, letters_o, prints, banknotes):
        for name, content in made():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


if __name__ == "__main__":
    write_examples(Path(sys.argv[1]))
