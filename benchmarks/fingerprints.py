"""Accuracy, false alarms, refusals and speed of the fingerprint model, on subjects that it never saw.

    python benchmarks/fingerprints.py DATA/fingerprints [--model FILE] [--inception FILE]

Every picture is saved under a meaningless name in a format drawn by lot, and read by Intaglio's reader.
docs/methods/fingerprints.md says how to make the Inception-v3 file.
"""

import argparse
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import skimage.data
from PIL import Image
from scipy import ndimage
from socofing import Record, records

from intaglio.commands.output import print_table
from intaglio.fingerprints import FIGURE_NAMES, LabelledPrint, Model, screen, shipped_model
from intaglio.fingerprints.arrays import Grey
from intaglio.fingerprints.canvas import WINDOW, resize
from intaglio.fingerprints.corpus import image_files, part_of
from intaglio.fingerprints.screening import interpret
from intaglio.fingerprints.validation import Figure, Trial, measure, run_trials, share
from intaglio.images import read_image

LOSSLESS = (("png", "L"), ("png", "RGB"), ("png", "RGBA"), ("bmp", "L"), ("bmp", "RGB"), ("tif", "L"))
Row = tuple[str, Figure | None]


class Bench:
    def __init__(self, model: Model, folder: Path) -> None:
        self.model, self.folder = model, folder
        self.lots = np.random.default_rng(0)

    def save(self, grey: Grey, jpeg: bool = False) -> Path:
        suffix, mode = ("jpg", "L") if jpeg else LOSSLESS[self.lots.integers(len(LOSSLESS))]
        path = self.folder / f"{secrets.token_hex(8)}.{suffix}"
        Image.fromarray(grey).convert(mode).save(path, **({"quality": 90} if jpeg else {}))
        return path

    def labelled(self, record: Record, jpeg: bool = False) -> LabelledPrint:
        original = None if record.alteration == "none" or jpeg else self.save(record.original)
        labels = (record.subject, record.alteration, record.hand, record.finger, record.sex)
        return LabelledPrint(self.save(record.grey, jpeg), *labels, original=original)

    def trials(
        self, greys: Sequence[Grey], alteration: str = "none", dpi: float | None = None
    ) -> list[Trial]:
        return run_trials(self.model, [LabelledPrint(self.save(g), "", alteration, dpi=dpi) for g in greys])

    def rows(self, title: str, trials: Sequence[Trial], *keys: str) -> list[Row]:
        figures = measure(trials, self.model.card.calibration)
        return [(f"{title}: {FIGURE_NAMES[key]}", figures.get(key)) for key in keys]


def unseen_subjects(bench: Bench, test: list[Record]) -> Iterator[Row]:
    trials = run_trials(bench.model, [bench.labelled(record) for record in test])
    yield from bench.rows("SOCOFing", trials, *FIGURE_NAMES)

    def on_changed_pixel(record: Record, trial: Trial) -> bool:
        if not trial.reading:
            return False
        x, y = interpret(trial.reading, bench.model.card.calibration).map.peak
        return bool((record.grey != record.original)[y, x])

    pairs = [pair for pair in zip(test, trials, strict=True) if pair[1].truth.altered]
    yield "SOCOFing: the very pixel of the peak was changed", share(on_changed_pixel(*pair) for pair in pairs)
    small_cuts = [
        trial for record, trial in pairs if (record.alteration, record.difficulty) == ("z_cut", "easy")
    ]
    yield from bench.rows("The smallest Z-cuts", small_cuts, "detection")

    negatives = bench.trials([255 - record.grey for record in test[::5]])
    scores = [[t.reading and t.reading.logits.altered for t in some] for some in (trials[::5], negatives)]
    yield "Inverted: the very same score", share(a == b for a, b in zip(*scores, strict=True))
    lossy = [
        bench.labelled(each, jpeg=True)
        for i, each in enumerate(test)
        if each.alteration == "none" or i % 4 == 0
    ]
    yield from bench.rows("JPEG at quality 90", run_trials(bench.model, lossy), "detection", "false_alarms")


def disturbed(bench: Bench, test: list[Record]) -> Iterator[Row]:
    def turn(grey: Grey, degrees: float) -> Grey:
        return np.asarray(Image.fromarray(grey).rotate(degrees, Image.Resampling.BILINEAR, fillcolor=255))

    changes: dict[str, Callable[[Grey], Grey]] = {
        "Turned by 5°": partial(turn, degrees=5),
        "Turned by -10°": partial(turn, degrees=-10),
        "Blurred by 0.6 px": partial(ndimage.gaussian_filter, sigma=0.6),
        "Enlarged to 500 dpi": partial(resize, factor=2.75),
    }
    sample = [each for i, each in enumerate(test) if each.alteration == "none" or i % 8 == 0]
    for title, change in changes.items():
        changed = [replace(each, grey=change(each.grey)) for each in sample]
        prints = [LabelledPrint(bench.save(each.grey), each.subject, each.alteration) for each in changed]
        yield from bench.rows(title, run_trials(bench.model, prints), "false_alarms", "detection", "refused")


def other_sensors(bench: Bench, data: Path) -> Iterator[Row]:
    def greys(folder: str) -> list[Grey]:
        return [read_image(path).grey for path in image_files(data / folder)]

    for dpi in (None, 500):
        stated = "500 dpi stated" if dpi else "no dpi stated"
        unseen = bench.trials(greys("other_sensors/fvc2002_db1"), dpi=dpi)
        yield from bench.rows(f"FVC2002 DB1, {stated}", unseen, "false_alarms", "refused")
        # The kinds of these edits are not labelled, and no figure below reads the kind.
        edited = bench.trials(greys("edited/altered"), "obliteration", dpi)
        edited += bench.trials(greys("edited/unaltered"), dpi=dpi)
        yield from bench.rows(f"Edited, {stated}", edited, "auc", "detection", "false_alarms", "refused")


def non_prints(bench: Bench) -> Iterator[Row]:
    names = "astronaut brick camera chelsea clock coffee coins grass gravel hubble_deep_field "
    names += "immunohistochemistry moon page retina rocket text"
    pictures = [Image.fromarray(getattr(skimage.data, name)()).convert("L") for name in names.split()]
    sizes = [(96, 103), (160, 160), (300, 300)]
    greys = [np.asarray(each.resize(size)) for each in pictures for size in (*sizes, each.size)]
    yield from bench.rows("Photographs, textures and text", bench.trials(greys), "refused")
    noise = [bench.lots.integers(0, 256, size, np.uint8) for size in 4 * sizes]
    greys = [ndimage.gaussian_filter(each, sigma) for each in noise for sigma in (0, 0.7, 1.5, 3)]
    yield from bench.rows("Noise", bench.trials(greys), "refused")


def speed(model: Model, small: Grey, large: Grey, inception: Path | None) -> None:
    """CPU time on one thread: the median of rounds that take turns, so that all meet the same load."""
    page = np.full((5846, 4134), 255, np.uint8)
    page[2000 : 2000 + large.shape[0], 1500 : 1500 + large.shape[1]] = large
    work: dict[str, Callable[[], object]] = {
        "The network, with the mirror image": partial(model.run, np.zeros(WINDOW, np.float32)),
        "All of screening, SOCOFing print": partial(screen, small, model=model),
        "All of screening, 500 dpi print": partial(screen, large, model=model),
        "All of screening, one print on A4 at 500 dpi": partial(screen, page, model=model),
    }
    if inception:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(inception, options, ["CPUExecutionProvider"])
        feed = {session.get_inputs()[0].name: np.ones((1, 3, 299, 299), np.float32)}
        work["Inception-v3"] = partial(session.run, None, feed)
    seconds: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(7):
        for name, run in work.items():
            start, calls = time.process_time(), 0
            while time.process_time() - start < 0.1:
                run()
                calls += 1
            seconds[name].append((time.process_time() - start) / calls)
    medians = {name: float(np.median(times)) for name, times in seconds.items()}
    peer = medians.get("Inception-v3")
    rows = [[name, f"{1000 * s:.2f}", f"{peer / s:.1f}" if peer else ""] for name, s in medians.items()]
    print_table(["work", "ms", "times as fast as Inception-v3"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--inception", type=Path)
    arguments = parser.parse_args()
    model = Model.load(arguments.model) if arguments.model else shipped_model()
    test = [record for record in records(arguments.data) if part_of(record.subject) == "test"]
    print(f"Model {model.sha256}, {len(model.onnx) / 1e6:.1f} MB; {len({r.subject for r in test})} subjects")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(model, Path(folder))
        found = (
            *unseen_subjects(bench, test),
            *disturbed(bench, test),
            *other_sensors(bench, arguments.data),
            *non_prints(bench),
        )
    print_table(
        ["figure", "value", "count", "of", "95% interval"],
        [[name, f["value"], f.get("count", ""), f["of"], f.get("interval", "")] for name, f in found if f],
    )
    large = read_image(image_files(arguments.data / "other_sensors/fvc2002_db1")[0]).grey
    speed(model, test[0].grey, large, arguments.inception)


if __name__ == "__main__":
    main()
