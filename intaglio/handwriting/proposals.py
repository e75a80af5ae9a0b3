"""The separate ink shapes on a page, without its ruled lines, each with an outline that is ready to cut."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu

from intaglio.handwriting.cutting import Grey

Mask = NDArray[np.bool_]
Outline = list[tuple[int, int]]

MOST_SHAPES = 6000
_LEAST_CONTRAST = 24  # Grey levels between ink and paper.
_SLOPES = np.tan(np.radians(np.arange(-5, 5.01, 0.1)))  # Of ruled lines on a page that lay askew.
_TOUCHING = np.ones((3, 3), bool)


def propose(grey: Grey) -> list[Outline]:
    """Outlines as corners (x, y), in reading order. The ink is dark on light, and about 300 dpi is enough."""
    darkness = _darkness(grey)
    grain = np.percentile(darkness[::3, ::3], 75)
    strong = max(threshold_otsu(hist=np.bincount(darkness.ravel(), minlength=256) + 1e-9), _LEAST_CONTRAST)
    weak = max(0.4 * strong, 3 * grain)
    ink = darkness > weak
    if not (darkness > max(strong, weak)).any():
        return []
    stroke = float(np.median(np.minimum(_runs(ink), _runs(ink.T).T)[ink]))
    faint = darkness > max(0.6 * weak, 2 * grain)
    length = int(max(40 * stroke, max(grey.shape) / 14))
    level, upright = _rules(faint, length), _rules(faint.T, length).T
    ink &= ~(_bare(level, faint, ink) | _bare(upright.T, faint.T, ink.T).T)

    labels, count = ndimage.label(ink, _TOUCHING)
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(labels)])
    dark = np.bincount(labels[(darkness > strong) & ~(level | upright)], minlength=count + 1)[1:]
    kept = np.flatnonzero(dark >= max(stroke**2 / 4, 1))
    kept = np.sort(kept[np.argsort(-dark[kept], kind="stable")[:MOST_SHAPES]])
    if not len(kept):
        return []
    letter = _letter_height(boxes[kept], dark[kept])
    shapes = [kept[group] for group in _with_their_dots(boxes[kept], letter)]
    outlines = [
        _outline(labels, shape + 1, boxes[shape], max(round(0.4 * stroke) + 1, 2)) for shape in shapes
    ]
    return _in_reading_order(outlines, letter)


def _darkness(grey: Grey) -> Grey:
    """How far each pixel lies below the paper around it, so that a shadow is no ink."""
    block = max(max(grey.shape) // 80, 8)
    coarse = np.array(Image.fromarray(grey).reduce(block // 4))
    paper = Image.fromarray(ndimage.percentile_filter(coarse, 70, size=7))
    level = np.array(paper.resize(grey.shape[::-1], Image.Resampling.BILINEAR))
    darkness: Grey = np.maximum(level, grey) - grey
    return darkness


def _runs(mask: Mask) -> NDArray[np.int32]:
    """For each pixel of the mask, the length of the vertical run that it lies in."""
    x, y = np.nonzero(mask.T)
    run = np.cumsum(np.diff(x * (len(mask) + 1) + y, prepend=-2) != 1)
    lengths = np.zeros(mask.shape, np.int32)
    lengths[y, x] = np.bincount(run)[run]
    return lengths


def _rules(faint: Mask, length: int) -> Mask:
    """The pixels of nearly level lines of that length or more."""
    y, x = np.nonzero(faint)
    some = slice(None, None, len(x) // 100_000 + 1)
    lift = int(faint.shape[1] * _SLOPES[-1]) + 2

    def levelled(slope: float, among: slice) -> NDArray[np.int64]:
        rows: NDArray[np.int64] = y[among] + lift - np.rint(x[among] * slope).astype(int)
        return rows

    rows = levelled(max(_SLOPES, key=lambda s: (np.bincount(levelled(s, some)) ** 2).sum()), slice(None))
    level = np.zeros((len(faint) + 2 * lift, faint.shape[1]), np.uint8)
    for spread in (-1, 0, 1):
        level[rows + spread, x] = 1
    long = level.sum(axis=1) >= length
    level[~long] = 0
    starts = ndimage.minimum_filter1d(level[long], length | 1, mode="constant")
    level[long] = ndimage.maximum_filter1d(starts, length | 1)
    on_line = level[rows, x] > 0
    rules = np.zeros(faint.shape, bool)
    rules[y[on_line], x[on_line]] = True
    return rules


def _bare(rules: Mask, faint: Mask, ink: Mask) -> Mask:
    """Where no stroke meets the lines."""
    return rules & (_runs(ink) <= np.median(_runs(faint)[rules]) + 1) if rules.any() else rules


def _letter_height(boxes: NDArray[np.int64], ink: NDArray[np.int64]) -> float:
    """Specks count for little, and a stamp or the edge of the sheet for no more than a word."""
    weights = np.minimum(ink, np.percentile(ink, 90))
    return float(np.quantile(boxes[:, 3] - boxes[:, 1], 0.4, weights=weights, method="inverted_cdf"))


def _with_their_dots(boxes: NDArray[np.int64], letter: float) -> list[list[int]]:
    """A dot, an accent or a loose bar joins the nearest letter below it. Other specks are left out."""
    left, top, right, bottom = boxes.T
    is_mark = (bottom - top < 0.45 * letter) & (right - left < 1.5 * letter)
    groups = {int(index): [int(index)] for index in np.flatnonzero(~is_mark)}
    for mark in np.flatnonzero(is_mark):
        aside = np.maximum(np.maximum(left - right[mark], left[mark] - right), 0)
        below = np.maximum(top - bottom[mark], 0)
        near = ~is_mark & (aside < 0.3 * letter) & (below < 0.9 * letter) & (top[mark] < (top + bottom) / 2)
        if near.any():
            off_centre = abs(left + right - left[mark] - right[mark]) / 2
            groups[int(np.argmin(np.where(near, below + 3 * aside + off_centre, np.inf)))].append(int(mark))
    return list(groups.values())


def _outline(
    labels: NDArray[np.int32], own: NDArray[np.int64], boxes: NDArray[np.int64], margin: int
) -> Outline:
    """Down the left of the ink and up its right, so that a neighbour under a bar or a slant stays outside."""
    (left, top), (right, bottom) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    shape = (labels[top:bottom, left:right, None] == own).any(axis=2)
    rows, inked = np.arange(len(shape)), np.flatnonzero(shape.any(axis=1))
    levels = np.r_[-margin, rows[::margin], len(shape), len(shape) + margin]
    sides = []
    for flipped in (shape, shape[:, ::-1]):
        inset = np.interp(rows, inked, flipped[inked].argmax(axis=1))
        inset = ndimage.minimum_filter1d(inset, 2 * margin + 1)
        sides.append(inset[levels.clip(0, len(shape) - 1)].astype(int) - margin)
    xs, ys = np.r_[left + sides[0], right - sides[1][::-1]], top + np.r_[levels, levels[::-1]]
    turns = (xs != np.roll(xs, 1)) | (xs != np.roll(xs, -1))
    turns[[0, len(levels) - 1, len(levels), -1]] = True
    corners = list(zip(xs[turns].tolist(), ys[turns].tolist(), strict=True))
    return corners[:: len(corners) // 500 + 1]


def _in_reading_order(outlines: list[Outline], letter: float) -> list[Outline]:
    """From left to right, each shape joins the line that is at its height so far, which may drift."""
    lines: list[list[Outline]] = []
    heights: list[float] = []
    for outline in sorted(outlines, key=min):
        middle = (outline[0][1] + max(y for _, y in outline)) / 2
        gaps = np.abs(np.array(heights) - middle)
        if len(gaps) and gaps.min() < 1.1 * letter:
            line = int(gaps.argmin())
            lines[line].append(outline)
            heights[line] += (middle - heights[line]) / 3
        else:
            lines.append([outline])
            heights.append(middle)
    return [outline for line in np.argsort(heights) for outline in lines[line]]
