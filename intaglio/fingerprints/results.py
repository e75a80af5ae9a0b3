"""Screenings as JSON, for the command and the worker alike; and the map drawn from that JSON."""

import io
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from PIL import Image

from intaglio.fingerprints.arrays import Grey
from intaglio.fingerprints.labels import KINDS
from intaglio.fingerprints.model import Model
from intaglio.fingerprints.screening import Screening

_DRAWN_SIDE = 640
_WASH = (230, 60, 0)


def describe_model(model: Model) -> dict[str, Any]:
    card = model.card
    return {
        "sha256": model.sha256,
        "name": card.name,
        "data": card.data,
        "terms": card.terms,
        "caution": model.caution,
        "limits": list(card.limits),
        "prevalence": card.calibration.prevalence,
        "figures": card.figures,
    }


def describe(screening: Screening, model: Model) -> dict[str, Any]:
    """Sex is None unless the model's card has measured how far it can be trusted."""
    reliability = model.card.figures.get("sex")
    resolution = screening.resolution
    return {
        "altered": screening.altered,
        "p_altered": round(screening.p_altered, 6),
        "alteration": screening.alteration,
        "p_kinds": {kind: round(float(p), 4) for kind, p in zip(KINDS, screening.p_kinds, strict=True)}
        if screening.altered
        else None,
        "peak": list(screening.map.peak) if screening.altered else None,
        "hand": screening.hand,
        "p_hand": round(float(screening.p_hands.max()), 4),
        "finger": screening.finger,
        "p_finger": round(float(screening.p_fingers.max()), 4),
        "sex": screening.sex if reliability else None,
        "p_female": round(screening.p_female, 4) if reliability else None,
        "sex_reliability": sex_reliability(reliability) if reliability else None,
        "resolution": asdict(resolution) | {"ridge_mm": round(resolution.ridge_mm, 4)},
        "area_mm2": round(screening.area_mm2),
        "inverted": screening.inverted,
    }


def sex_reliability(figure: Mapping[str, float]) -> str:
    return (
        f"The estimate of sex was right for {figure['value']:.0%} of {figure['of']} test prints; "
        f"always naming the commoner sex is right for {figure['majority']:.0%}. It raises no flag."
    )


def describe_map(screening: Screening) -> dict[str, Any]:
    """Rounded more finely than the method's tolerance, so that another processor's sums still agree."""
    cells = screening.map.cells.astype(float).round(4)
    return {"box": [round(edge, 4) for edge in screening.map.box], "cells": cells.tolist()}


def draw_map(grey: Grey, alteration_map: Mapping[str, Any]) -> bytes:
    """A PNG of the mapped part of the scan, with what looks altered washed in orange and outlined."""
    left, top, right, bottom = alteration_map["box"]
    zoom = _DRAWN_SIDE / max(right - left, bottom - top)
    size = (round(zoom * (right - left)), round(zoom * (bottom - top)))
    scan = Image.fromarray(255 - grey).crop((round(left), round(top), round(right), round(bottom)))
    shades = 255 - np.asarray(scan.resize(size, Image.Resampling.LANCZOS))[..., None]
    cells = Image.fromarray(np.array(alteration_map["cells"], np.float32))
    heat = np.asarray(cells.resize(size, Image.Resampling.BICUBIC)).clip(0, 1)
    outline = abs(heat - 0.5) < 1.5 * np.hypot(*np.gradient(heat))
    cover = np.where(outline, 1, 0.4 * heat)[..., None]
    drawn = io.BytesIO()
    Image.fromarray((shades * (1 - cover) + cover * _WASH).astype(np.uint8)).save(
        drawn, "PNG", compress_level=1
    )
    return drawn.getvalue()
