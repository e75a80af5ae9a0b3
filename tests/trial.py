"""A tiny kind of analysis, for testing the mechanism apart from any real method."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from apps.analyses.charts import chart
from apps.analyses.findings import Finding, Kind, Picture, Table
from apps.portal import parts
from intaglio.methods import Method


def mean(inputs, parameters, progress):
    return {"mean": float(inputs["sample"]["values"].mean())}


def present(analysis):
    bars = Picture("bars", "The mean", lambda: chart(lambda figure: figure.subplots().bar(["$a$"], [1])))
    blocks = [Table(["Mean"], [[str(analysis.result["mean"])]]), bars]
    return Finding(conclusion=f"The mean is {analysis.result['mean']}.", blocks=blocks, method="Arithmetic.")


@contextmanager
def trial_kind(run=mean, **options):
    kind = Kind(**{"method": "trial.mean", "present": present, "is_stale": lambda analysis: False} | options)
    everything = (*parts._all_parts(), kind)
    sys.modules["intaglio.trial.analyses"] = SimpleNamespace(mean=Method(run, 7))
    try:
        with patch.object(parts, "_all_parts", lambda: everything):
            yield
    finally:
        del sys.modules["intaglio.trial.analyses"]
