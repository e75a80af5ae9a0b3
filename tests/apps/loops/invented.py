"""Invented writers' loops, as crops and as tables."""

from functools import cache

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.analyses import queue
from apps.analyses.models import Analysis
from apps.loops.services import backgrounds, importing
from apps.writers.services import ready_cut
from apps.writers.services.intake import add_writer
from intaglio import images, loops
from intaglio.loops.measuring import measurement_result
from intaglio.tables import write_csv
from tests.world import picture

STATED = {"procedure": "Invented", "unit": "mm"}
COLUMNS = ["writer", "page", "character", "area", *(f"{series}{k}" for k in range(1, 5) for series in "ab")]
SPREAD = np.array([0.2, 0.008, 0.008, 0.05, 0.05, 0.02, 0.02, 0.02, 0.02])


def ring(radius=20, oval=0.0, slant=0.0, corners=0.0, gap=0.0):
    """R = radius · (1 + oval · cos 2(θ − slant) + corners · cos 3θ), with a gap of so many radians at the top."""
    y, x = np.mgrid[40:-41:-1, -40:41]
    theta = np.arctan2(y, x)
    wanted = radius * (1 + oval * np.cos(2 * (theta - slant)) + corners * np.cos(3 * theta))
    ink = np.clip(2.5 - np.abs(np.hypot(x, y) - wanted), 0, 1) * (np.abs(theta - np.pi / 2) >= gap / 2)
    return (255 - 255 * ink).astype(np.uint8)


def crops(hand, count=5, seed=0, **saved):
    habit = np.random.default_rng(hand).uniform([14, 0.05, 0, -0.06], [26, 0.25, np.pi, 0.06])
    shapes = np.random.default_rng([hand, seed]).normal(habit, [1, 0.02, 0.12, 0.015], (count, 4))
    return [picture(ring(*shape), f"{hand}-{seed}-{n}.png", **saved) for n, shape in enumerate(shapes)]


@cache
def measured_rows():
    """The crops of hands 0 to 9 at 400 dpi, as rows of a table."""
    return [
        [hand, "", "o", loop["area_mm2"], *np.ravel([loop["a"][1:5], loop["b"][1:5]], "F").tolist()]
        for hand in range(10)
        for crop in crops(hand)
        for loop in measurement_result(loops.measure_loops(images.read_image(crop.read()).grey), 400)["loops"]
    ]


def writer(user, case, files, kind="known", name="", enrolled=False, dpi=400, character="o", **conditions):
    added = add_writer(user, case, kind=kind, name=name, enrolled=enrolled)
    ready_cut.add_crops(user, added, files=files, character=character, dpi=dpi, **conditions)
    return added


def table_rows(names=range(1, 13), seed=0):
    """Twelve loops a writer, on three pages."""
    random, rows = np.random.default_rng(seed), []
    for name in names:
        for number, x in enumerate(random.normal(random.normal(0, 1.5 * SPREAD), SPREAD, (12, 9)).tolist()):
            rows.append([name, 1 + number // 4, "o", 3 * float(np.exp(x[0])), *x[1:]])
    return rows


def table(rows=None, columns=COLUMNS, name="loops.csv"):
    return SimpleUploadedFile(name, write_csv(columns, table_rows() if rows is None else rows))


def imported_background(user, rows=None, name="Invented"):
    return backgrounds.import_table(user, name=name, table=table(rows), **STATED)


def imported_set(world, rows=None, **picked):
    return importing.import_set(world.examiner, world.case, table=table(rows), **STATED, **picked)


def weigh():
    """Do the worker's short jobs, and leave validations waiting."""
    waiting = Analysis.objects.filter(state="queued").exclude(method="loops.validate").order_by("pk")
    while analysis := waiting.first():
        queue.run(analysis.pk)
