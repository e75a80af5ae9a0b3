"""The stopwatch of the benchmarks."""

import time
from collections.abc import Callable


def seconds(
    work: Callable[[], object], budget: float = 0, clock: Callable[[], float] = time.process_time
) -> float:
    """The best time of as many runs as fit into `budget` seconds, and of one at least."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < 200):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)
