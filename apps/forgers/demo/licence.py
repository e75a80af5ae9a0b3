"""The driving licence of Vesperia, which does not exist: its checks, and pictures of both sides."""

import io
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from apps.forgers.models import BREADTH
from intaglio.lattice import check_digit

WIDTH, HEIGHT = 1712, 1080
INK, BLUE, GOLD, ROSE, SEA = "#1b2440", "#27418c", "#d9a520", "#e3b4bd", "#a9cfd0"

# Name, category, instruction, side, and the region as left, top, right and bottom in pixels.
_CHECKS = [
    ("Machine-readable zone", "A", "Every check digit fits its field.", "back", (70, 790, 1640, 1030)),
    (
        "Coat of arms",
        "B",
        "The star has eight points, and three waves lie under it.",
        "front",
        (60, 40, 270, 270),
    ),
    (
        "Ten years' validity",
        "A",
        "4b is one day less than ten years after 4a.",
        "front",
        (545, 530, 1260, 605),
    ),
    ("Signature box", "C", "The box is level with the foot of the portrait.", "front", (430, 780, 1080, 930)),
    (
        "Fine-line rosette",
        "B",
        "The lines are sharp and unbroken, not made of dots.",
        "back",
        (1270, 330, 1640, 700),
    ),
    (
        "Microprint",
        "B",
        "The line under the title is really tiny text that repeats VESPERIA.",
        "front",
        (900, 212, 1120, 256),
    ),
    ("Category table", "C", "Each date is centred in its cell.", "back", (420, 130, 1180, 420)),
    (
        "Ghost portrait",
        "B",
        "A small second portrait has a soft edge, with no frame.",
        "front",
        (1370, 600, 1620, 920),
    ),
    (
        "Field numbers",
        "C",
        "The numbers 1, 2 and 3 stand on one vertical line.",
        "front",
        (548, 305, 622, 520),
    ),
    (
        "Seal on the portrait",
        "B",
        "The ring of the seal runs over the portrait's corner.",
        "front",
        (350, 250, 540, 440),
    ),
    ("Title lettering", "B", "The title is in blue capitals with serifs.", "front", (300, 50, 1330, 150)),
]


def checks() -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "category": category,
            "instruction": instruction,
            "validator": "mrz_td1" if name == "Machine-readable zone" else "",
            "side": side,
            "x": round(BREADTH * left / WIDTH),
            "y": round(BREADTH * top / WIDTH),
            "width": round(BREADTH * (right - left) / WIDTH),
            "height": round(BREADTH * (bottom - top) / WIDTH),
        }
        for name, category, instruction, side, (left, top, right, bottom) in _CHECKS
    ]


def zone() -> list[str]:
    number, born, expires = (field + check_digit(field) for field in ("VS0000000", "900131", "290314"))
    first, second = f"D<VSP{number}".ljust(30, "<"), f"{born}F{expires}VSP".ljust(29, "<")
    return [
        first,
        second + check_digit(first[5:] + born + expires + second[18:]),
        "SPECIMEN<<INVENTED".ljust(30, "<"),
    ]


def front() -> bytes:
    card, pen = _blank()
    _rosette(pen, 1180, 620, 380, ROSE)
    _coat_of_arms(pen, 165, 150)
    pen.text((310, 55), "DRIVING LICENCE", BLUE, _font("Serif-Bold", 92))
    pen.text((314, 165), "REPUBLIC OF VESPERIA", INK, _font("Sans", 42))
    pen.text((1640, 70), "VSP", BLUE, _font("Sans-Bold", 84), "ra")
    pen.text((310, 228), "VESPERIA " * 22, BLUE, _font("Sans-Bold", 11))
    card.paste(_portrait(), (70, 330))
    ghost = Image.radial_gradient("L").point(lambda level: max(0, 190 - level * 1.15)).resize((230, 310))
    card.paste(_portrait().resize((230, 310)), (1380, 605), ghost)
    for radius in (82, 74, 52):
        pen.circle((445, 345), radius, outline=BLUE, width=3)
    _star(pen, 445, 345, 40, BLUE)
    fields = (
        ["1.", "SPECIMEN"],
        ["2.", "Invented"],
        ["3.", "31.01.1990  Port Example"],
        ["4a.", "15.03.2019"],
        ["5.", "VS0000000"],
    )
    for line, (number, text) in enumerate(fields):
        pen.text((560, 322 + 76 * line), number, BLUE, _font("Sans", 34))
        pen.text((630, 314 + 76 * line), text, INK, _font("Sans-Bold", 42))
    pen.text((910, 550), "4b.", BLUE, _font("Sans", 34))
    pen.text((975, 542), "14.03.2029", INK, _font("Sans-Bold", 42))
    pen.rectangle((560, 795, 1060, 890), "#fdfcf7", BLUE, 2)
    pen.text((600, 810), "I. Specimen", INK, _font("Serif-Italic", 56))
    pen.text((WIDTH / 2, 1000), "MADE UP · NOT A REAL DOCUMENT", "#a33b12", _font("Sans-Bold", 46), "mm")
    return _jpeg(card)


def back() -> bytes:
    card, pen = _blank()
    _rosette(pen, 1455, 515, 170, BLUE)
    pen.text((1455, 150), "MADE UP\nSPECIMEN", "#a33b12", _font("Sans-Bold", 50), "mm", align="center")
    edges = [70, 420, 800, 1180]
    rows = [
        ["9.", "10.", "11."],
        *([kind, "15.03.19", "14.03.29"] for kind in ("AM", "A1", "B")),
        *([kind, "–", "–"] for kind in ("C", "D", "BE")),
    ]
    for line, row in enumerate(rows):
        for left, right, text in zip(edges, edges[1:], row, strict=False):
            pen.rectangle((left, 50 + 92 * line, right, 142 + 92 * line), outline=BLUE, width=2)
            pen.text(
                ((left + right) / 2, 96 + 92 * line),
                text,
                INK if line else BLUE,
                _font("Sans-Bold", 40),
                "mm",
            )
    pen.rectangle((0, 760, WIDTH, HEIGHT), "#fdfcf7")
    for line, text in enumerate(zone()):
        pen.text((WIDTH / 2, 830 + 80 * line), text, "#111", _font("SansMono", 84), "mm")
    return _jpeg(card)


@cache
def _font(face: str, size: int) -> ImageFont.FreeTypeFont:
    path = distribution("matplotlib").locate_file(f"matplotlib/mpl-data/fonts/ttf/DejaVu{face}.ttf")
    return ImageFont.truetype(str(path), size)


def _blank() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    blend = Image.linear_gradient("L").rotate(90).resize((WIDTH, HEIGHT))
    card = Image.composite(
        Image.new("RGB", blend.size, "#e4f1f0"), Image.new("RGB", blend.size, "#fbe9ea"), blend
    )
    pen, x = ImageDraw.Draw(card), np.linspace(0, WIDTH, 200)
    for y in range(-40, HEIGHT + 40, 18):
        pen.line(np.column_stack([x, y + 26 * np.sin(x / 85 + y / 130)]).ravel().tolist(), SEA)
    return card, pen


def _rosette(pen: ImageDraw.ImageDraw, x: int, y: int, radius: int, colour: str) -> None:
    turn = np.linspace(0, 2 * np.pi, 500)
    for petals, middle, swing in ((12, 0.8, 0.2), (9, 0.4, 0.2)):
        for phase in np.linspace(0, 2 * np.pi, 7, endpoint=False):
            reach = radius * (middle + swing * np.sin(petals * turn + phase))
            pen.line(
                np.column_stack([x + reach * np.cos(turn), y + reach * np.sin(turn)]).ravel().tolist(),
                colour,
                2,
            )


def _star(pen: ImageDraw.ImageDraw, x: int, y: int, radius: int, colour: str) -> None:
    turn, reach = np.arange(16) * np.pi / 8, np.tile([radius, 0.42 * radius], 8)
    pen.polygon(
        np.column_stack([x + reach * np.sin(turn), y + reach * np.cos(turn)]).ravel().tolist(), colour
    )


def _coat_of_arms(pen: ImageDraw.ImageDraw, x: int, y: int) -> None:
    pen.rounded_rectangle(
        (x - 82, y - 95, x + 82, y + 105), 80, BLUE, GOLD, 5, corners=(False, False, True, True)
    )
    _star(pen, x, y - 32, 48, GOLD)
    across = np.linspace(-48, 48, 50)
    for wave in range(3):
        pen.line(
            np.column_stack([x + across, y + 34 + 17 * wave + 5 * np.sin(across / 5)]).ravel().tolist(),
            "#fff",
            5,
        )


@cache
def _portrait() -> Image.Image:
    picture = Image.new("RGB", (800, 1120), "#dfe3e8")
    pen = ImageDraw.Draw(picture)
    pen.ellipse((225, 190, 575, 640), "#7c8696")
    pen.ellipse((40, 700, 760, 1560), "#7c8696")
    return picture.reduce(2)


def _jpeg(card: Image.Image) -> bytes:
    content = io.BytesIO()
    card.save(content, "JPEG", quality=92)
    return content.getvalue()
