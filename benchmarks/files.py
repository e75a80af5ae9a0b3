"""CPU time and peak memory of the file readers on large made-up files: python benchmarks/files.py"""

import csv
import resource
import tempfile
import time
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import openpyxl
from PIL import Image

from intaglio.images import describe, preview, read_image
from intaglio.tables import read_table, write_csv, write_xlsx

ROWS, COLUMNS = 100_000, 30
A4_AT_1200_DPI = 9921, 14031


def make_files(folder: Path) -> None:
    random = np.random.default_rng(0)
    names = [f"c{index}" for index in range(COLUMNS)]
    rows = random.normal(size=(ROWS, COLUMNS)).round(6).tolist()
    (folder / "commas.csv").write_bytes(write_csv(names, rows))
    (folder / "semicolons.csv").write_bytes(write_csv(names, rows, ";"))
    (folder / "table.xlsx").write_bytes(write_xlsx(names, rows))
    page = Image.fromarray(random.integers(0, 256, (140, 99, 3), dtype=np.uint8)).resize(A4_AT_1200_DPI)
    for suffix in ("jpg", "tif", "pdf"):
        page.save(folder / f"colour.{suffix}", dpi=(1200, 1200))
    page.convert("L").save(folder / "grey.png", dpi=(1200, 1200), compress_level=1)


def all_numbers(path: Path) -> None:
    table = read_table(path)
    for column in table.columns:
        table.numbers(column)


def plain_csv(path: Path) -> None:
    with path.open(encoding="utf-8-sig") as file:
        np.array(list(csv.reader(file))[1:], float)


def plain_openpyxl(path: Path) -> None:
    np.array(list(openpyxl.load_workbook(path, read_only=True).worksheets[0].values)[1:], float)


def plain_pillow(path: Path) -> None:
    Image.MAX_IMAGE_PIXELS = None
    np.asarray(Image.open(path))


def cost(work: Callable[[Path], object], path: Path) -> str:
    start = time.process_time()
    work(path)
    seconds = time.process_time() - start
    return f"{seconds:6.2f} s {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024:6} MB"


def main() -> None:
    image: list[Callable[[Path], object]] = [describe, preview, read_image]
    plan: dict[str, list[Callable[[Path], object]]] = {
        "commas.csv": [all_numbers, plain_csv],
        "semicolons.csv": [all_numbers],
        "table.xlsx": [all_numbers, plain_openpyxl],
        "grey.png": [*image, plain_pillow],
        "colour.jpg": [*image, plain_pillow],
        "colour.tif": [*image, plain_pillow],
        "colour.pdf": [*image],
    }
    # A fresh process for each, so that the peak of memory is its own.
    pool = get_context("spawn").Pool(1, maxtasksperchild=1)
    with tempfile.TemporaryDirectory() as folder, pool:
        pool.apply(make_files, [Path(folder)])
        for file, works in plan.items():
            for work in works:
                print(f"{file:16}{work.__name__:16}{pool.apply(cost, [work, Path(folder, file)])}")


if __name__ == "__main__":
    main()
