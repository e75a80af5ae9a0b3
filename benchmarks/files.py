"""CPU time and peak memory of the file readers on large made-up files: python benchmarks/files.py"""

import csv
import resource
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import openpyxl
from PIL import Image

from intaglio.errors import BadInput
from intaglio.images import describe, preview, read_image
from intaglio.tables import read_table, write_csv, write_xlsx

ROWS, COLUMNS = 100_000, 30
A4_AT_1200_DPI = 9921, 14031
CAP_BYTES, CAP_SECONDS = 10**9, 10
PAST_THE_LIMITS = (
    "bytes.csv",
    "rows.csv",
    "cells.csv",
    "unpacked.xlsx",
    "bytes.png",
    "pixels.png",
    "pages.tif",
)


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


def make_files_past_the_limits(folder: Path) -> None:
    for name, size in (("bytes.csv", 201 * 10**6), ("bytes.png", 1001 * 10**6)):
        with (folder / name).open("wb") as file:
            file.truncate(size)
    (folder / "rows.csv").write_bytes(b"a,b\n" + b"10,20\n" * 3_000_000)
    (folder / "cells.csv").write_bytes((b"10," * 99 + b"10\n") * 250_000)
    with zipfile.ZipFile(folder / "unpacked.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", bytes(501 * 10**6))
    Image.new("1", (20_000, 20_000)).save(folder / "pixels.png")
    page = Image.new("1", (8, 8))
    page.save(folder / "pages.tif", save_all=True, append_images=[page] * 500)


def refusal(path: Path) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
    try:
        read_table(path) if path.suffix in (".csv", ".xlsx") else read_image(path)
    except BadInput as error:
        if "limit" in str(error):
            return
    raise AssertionError(f"{path.name} was not refused for passing a limit")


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
        **{file: [refusal] for file in PAST_THE_LIMITS},
    }
    # A fresh process for each, so that the peak of memory is its own.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for make in (make_files, make_files_past_the_limits):
            pool.submit(make, Path(folder)).result()
        for file, works in plan.items():
            for work in works:
                figures = pool.submit(cost, work, Path(folder, file)).result()
                print(f"{file:16}{work.__name__:16}{figures}", flush=True)


if __name__ == "__main__":
    main()
