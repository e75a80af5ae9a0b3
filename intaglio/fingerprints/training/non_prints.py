"""Pictures that hold no friction ridges, from which the network learns what to refuse."""

import string
from functools import cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from intaglio.fingerprints.alterations import Real, mottle
from intaglio.fingerprints.arrays import Grey
from intaglio.fingerprints.canvas import WINDOW, resize

_font = cache(ImageFont.load_default)


def non_print(rng: Generator) -> Grey:
    draw = (_text, _text, _noise, _noise, _ruling, _scene, _scene, _objects, _objects, _objects)[
        rng.integers(10)
    ]
    return draw(rng)


def scribble(grey: Grey, rng: Generator) -> Grey:
    """The rules and lettering of a ten-print card, on white."""
    page = Image.new("L", grey.shape[::-1], 255)
    pen = ImageDraw.Draw(page)
    x, y = (int(rng.integers(side)) for side in page.size)
    tone = int(rng.integers(140))
    pen.line((x, 0, x, page.height) if rng.random() < 0.5 else (0, y, page.width, y), tone, 2)
    for _ in range(2):
        corner = (int(rng.integers(-10, page.width)), int(rng.integers(page.height)))
        pen.text(corner, _words(6, rng), tone, _font(int(rng.integers(8, 30))))
    return np.asarray(page)


def _words(length: int, rng: Generator) -> str:
    letters = list(string.ascii_lowercase * 3 + string.ascii_uppercase + string.digits + " " * 20)
    return "".join(rng.choice(letters, length))


def _text(rng: Generator) -> Grey:
    zoom = int(rng.integers(1, 4))
    size = int(rng.integers(8, 20))
    page = Image.new("L", (WINDOW[1] * zoom, WINDOW[0] * zoom), 255)
    line = Image.new("L", (3 * page.width, 2 * size), 0)
    ImageDraw.Draw(line).text((0, 0), _words(2 * line.width // size, rng), 255, _font(size))
    for top in range(-4, page.height, int(size * rng.uniform(1, 1.7))):
        page.paste(0, (-int(rng.integers(2 * page.width)), top), line)
    angle = rng.choice((0, 0, 90, rng.uniform(-20, 20)))
    return resize(np.asarray(page.rotate(angle, Image.Resampling.BILINEAR, fillcolor=255)), 1 / zoom)


def _noise(rng: Generator) -> Grey:
    grain = rng.choice((0.1, rng.uniform(0.4, 1), rng.uniform(0.6, 1.5), rng.uniform(1, 4)))
    noise = mottle(WINDOW, grain, rng) - rng.uniform(0, 0.8) * mottle(WINDOW, 2 * grain, rng)
    return (rng.uniform(90, 260) + rng.uniform(5, 120) * noise).clip(0, 255).astype(np.uint8)


def _ruling(rng: Generator) -> Grey:
    """Stripes, weave, bar codes and rings: as regular as ridges, but without their flow and minutiae."""
    rows, columns = np.indices(WINDOW)
    points = columns - rng.uniform(0, WINDOW[1]) + 1j * (rows - rng.uniform(0, WINDOW[0]))
    points *= np.exp(1j * rng.choice((0, np.pi / 2, rng.uniform(0, np.pi)))) * 2 * np.pi / rng.uniform(2.4, 7)
    waves = (
        np.sin(points.real),
        np.sin(points.real) * np.sin(points.imag),
        np.sin(points.real) + np.sin(points.imag),
        rng.choice((-1, 1), 512)[(points.real / np.pi).astype(int)],
        np.sin(abs(points)),
        np.sin(points.real + rng.uniform(1, 5) * np.sin(points.imag / rng.uniform(3, 10))),
    )[rng.integers(6)]
    grey: Grey = (128 + rng.uniform(60, 250) * waves).clip(0, 255).astype(np.uint8)
    return grey


def _scene(rng: Generator) -> Grey:
    """Overlapping shapes and strokes of all sizes, which have the statistics of a photograph."""
    page = Image.new("L", (2 * WINDOW[1], 2 * WINDOW[0]), int(rng.choice((255, int(rng.integers(256))))))
    pen = ImageDraw.Draw(page)
    strokes = rng.random()
    for size in np.sort(4 / rng.uniform(0.03, 1, rng.integers(2, 120)))[::-1]:
        x, y, tone = *rng.uniform(-20, 190, 2), int(rng.integers(256))
        if rng.random() < strokes:
            pen.line((x, y, *rng.normal((x, y), 40)), tone, int(rng.integers(1, 5)))
        else:
            (pen.ellipse if tone % 2 else pen.rectangle)(
                (x, y, x + size, y + size * rng.uniform(0.5, 2)), tone
            )
    shaded = resize(np.asarray(page), 0.5) + rng.uniform(0, 25) * mottle(WINDOW, rng.uniform(0.4, 6), rng)
    return np.asarray(shaded.clip(0, 255), np.uint8)


def _objects(rng: Generator) -> Grey:
    """Shaded, grainy things with ragged or round outlines, as dark against their ground as a print is."""
    frequency = np.hypot(np.fft.fftfreq(WINDOW[0])[:, None], np.fft.rfftfreq(WINDOW[1])) + 0.01

    def clouds(slope: float) -> Real:
        field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal(WINDOW)) / frequency**slope)
        return np.asarray((field - field.mean()) / field.std())

    rows, columns = np.indices(WINDOW)
    picture = np.full(WINDOW, rng.choice((255.0, rng.uniform(0, 255))))
    for _ in range(rng.integers(1, 4)):
        distance = np.hypot(rows - rng.uniform(20, 90), columns - rng.uniform(20, 70))
        depth = rng.uniform(25, 70) - distance + rng.uniform(0, 25) * clouds(2.2)
        surface = rng.uniform(20, 200) + rng.uniform(3, 60) * clouds(rng.uniform(0.6, 2.2))
        picture += (depth / rng.uniform(0.5, 6)).clip(0, 1) * (surface - picture)
    return np.asarray(picture.clip(0, 255), np.uint8)
