import pytest

from benchmarks import faults


@pytest.mark.system
def test_bad_messages_a_full_disk_and_kills_lose_nothing(tmp_path):
    tally = faults.break_embedded(tmp_path, kills=2, seed=1)
    if tally is None:
        pytest.skip("A namespace for the small volume cannot be made here (it takes unshare and iproute2)")
    assert tally.faults == []
    assert min(tally.uploads, tally.done, tally.refused, tally.caused["empty messages"]) > 0
