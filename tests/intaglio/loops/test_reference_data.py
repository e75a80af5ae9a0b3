import pytest

from benchmarks import loops as benchmark
from intaglio.loops import Background, read_loops, weigh

pytestmark = pytest.mark.data


@pytest.mark.parametrize(
    ("protocol", "comparisons", "target"),
    [(benchmark.character_o, (65, 780), 0.18), (benchmark.iam_loops, (100, 900), 0.11)],
)
def test_real_loops_meet_the_targets(data, protocol, comparisons, target):
    figures = benchmark.summary(benchmark.weigh_jobs(protocol(data)))
    assert (figures["same"], figures["different"], figures["refused"]) == (*comparisons, 0)
    assert figures["Cllr"] <= target
    assert figures["different above 10"] <= 0.1
    assert figures["different above 100"] <= 0.01


def test_loops_measured_from_images_carry_evidence(data):
    assert benchmark.digilets(data)["Cllr"] < 0.7


def test_halves_of_one_writer_agree_and_another_writer_does_not(data):
    table = read_loops(data / "loops/character_o.csv")
    one, two = (table[table.writers == writer] for writer in "12")
    background = Background(table)
    assert weigh(one[:23], one[23:], background).log10_lr > 1
    assert weigh(one[:23], two, background).log10_lr < -1
