import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from config.cli import main
from intaglio.loops import loop_table, read_loops
from intaglio.tables import write_csv

CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 999))


def intaglio(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_fourier_does_the_rest_of_a_batch_after_a_bad_image(tmp_path, draw):
    (tmp_path / "bad.png").write_text("not a picture")
    Image.fromarray(draw(CIRCLE)).save(tmp_path / "o.png")
    done = intaglio("fourier", tmp_path / "bad.png", tmp_path / "o.png", "--harmonics", 6, "--json")
    bad, good = json.loads(done.stdout)["images"]
    assert (done.exit_code, "bad.png" in bad["error"]) == (2, True)
    assert good["loops"][0]["a"] == pytest.approx([0.56419, 0, 0, 0, 0, 0, 0], abs=0.002)


def test_fourier_writes_a_table_in_one_unit(tmp_path, draw):
    images, table = [tmp_path / "a.png", tmp_path / "b.png"], tmp_path / "loops.tsv"
    for path, dpi in zip(images, (254, 72), strict=True):
        Image.fromarray(255 - draw(CIRCLE)).save(path, dpi=(dpi, dpi))
    mixed = intaglio("fourier", *images, "--light-ink", "--output", table)
    assert (mixed.exit_code, "b.png records no plausible resolution" in mixed.stderr) == (2, True)
    intaglio("fourier", *images, "--light-ink", "--output", table, "--dpi", 508, "--writer", "007")
    loops = read_loops(table)
    assert (loops.unit, loops.writers.tolist(), "\t" in table.read_text()) == ("mm", ["007"] * 2, True)
    assert loops.areas == pytest.approx([np.pi * 2**2] * 2, rel=0.005)


def test_the_table_of_a_named_letter_takes_only_the_main_loop_of_each_crop(tmp_path, draw):
    images, table = [tmp_path / "closed.png", tmp_path / "open.png"], tmp_path / "loops.tsv"
    for path, main_loop in zip(images, (CIRCLE, CIRCLE[40:]), strict=True):
        Image.fromarray(draw(main_loop, 0.25 * CIRCLE - 1.25)).save(path)
    intaglio("fourier", *images, "--output", table)
    assert len(read_loops(table)) == 3
    assert "larger loop: 2" in intaglio("fourier", *images, "--output", table, "--character", "o").stderr
    assert read_loops(table).areas == pytest.approx([np.pi * 40**2], rel=0.02)


def test_lr_gives_each_pair_a_ratio_or_a_reason(tmp_path, invent):
    table = invent()
    sets = {"reference": table[np.r_[:18, 24]], "questioned": table[np.r_[18:24, 66:72]], "background": table}
    arguments = ["lr"]
    for name, loops in sets.items():
        (tmp_path / name).write_bytes(write_csv(*loop_table(loops)))
        arguments += [f"--{name}", tmp_path / name]
    same, different, *refused = json.loads(intaglio(*arguments, "--json").stdout)["comparisons"]
    assert same["log10_lr"] > 0 > different["log10_lr"]
    assert [(each["log10_lr"], each["reason"][:7]) for each in refused] == [(None, "Too few")] * 2
    assert "some support for the same writer" in intaglio(*arguments, "--step", 1.5, "some").stdout
