"""Shares and probabilities in words, for commands, pages and reports alike."""


def percent(share: float | None, decimals: int = 1) -> str:
    """Only none reads 0%, and only all reads 100%."""
    if share is None:
        return "–"
    return f"{share:.0%}" if share in (0, 1) else probability(share, decimals)


def probability(p: float | None, decimals: int = 1) -> str:
    """What a model states, which is never a certainty, even where its arithmetic ends in 0 or 1."""
    if p is None:
        return "–"
    least = 10.0 ** -(decimals + 2)
    if p < least:
        return f"under {least:.{decimals}%}"
    return f"over {1 - least:.{decimals}%}" if p > 1 - least else f"{p:.{decimals}%}"


def interval(low: float, high: float) -> str:
    """With a second decimal where a bound is too near none or all for one."""
    decimals = 2 if any(0 < min(bound, 1 - bound) < 0.001 for bound in (low, high)) else 1
    return f"{percent(low, decimals)} to {percent(high, decimals)}"
