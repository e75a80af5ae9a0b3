"""What the worker runs on a document model's signatures.

All but `link` take the snapshot `signatures`, whose array `cells` is documents x checks (1, 0, -1). Results name
documents by row and checks by column, and have the fields of the library's dataclasses.
"""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from intaglio import lattice
from intaglio.lattice.mixture import SeriesModel, signature_of
from intaglio.methods import Inputs, Parameters, Result, method
from intaglio.progress import Progress, portion


def plain(value: Any) -> Any:
    """Dataclasses and tuples as JSON. `dataclasses.asdict` keeps tuples, and copies every number."""
    if isinstance(value, tuple | list):
        return list(value) if not value or isinstance(value[0], int) else [plain(item) for item in value]
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    return value


@method(version=1)
def concepts(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Count the whole lattice, and draw it if it is small or else an overview. Parameter: `classic`."""
    cells, classic = inputs["signatures"]["cells"], bool(parameters.get("classic"))
    count = lattice.count_concepts(cells, classic=classic, progress=portion(progress, 0, 0.5))
    edges = None
    if count <= lattice.MAX_WITH_EDGES:
        build = lattice.classic_concepts if classic else lattice.mixed_concepts
        edges = len(build(cells).edges(portion(progress, 0.5, 1)))
    explorer = lattice.Explorer(cells, kind="classic" if classic else "mixed")
    whole = explorer.whole()
    return {
        "concept_count": count,
        "edge_count": edges,
        "whole": whole is not None,
        "view": plain(whole or explorer.overview()),
    }


@method(version=1)
def implications(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """The size of the canonical basis, and the rules that some document bears out, best supported first.

    Parameters: `classic`, and `top`, the most to keep (1,000).
    """
    cells = inputs["signatures"]["cells"]
    basis = lattice.canonical_basis(cells, classic=bool(parameters.get("classic")), progress=progress)
    supported = [rule for rule in basis if rule.support]
    return {
        "implication_count": len(basis),
        "supported_count": len(supported),
        "implications": plain(supported[: parameters.get("top", 1000)]),
    }


@method(version=1)
def checklist(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Accuracy, correctness, the checklist and its detection rate. Parameter: each check's `categories`."""
    cells, categories = inputs["signatures"]["cells"], parameters.get("categories")
    failed, examined = lattice.tally(cells)
    shortest = lattice.shortest_checklist(cells, categories, progress=portion(progress, 0, 0.3))
    return {
        "documents": len(cells),
        "failed": failed.tolist(),
        "examined": examined.tolist(),
        "accuracy": lattice.check_accuracy(cells),
        "mastered": np.flatnonzero((failed == 0) & (examined > 0)).tolist(),
        "correctness": lattice.document_correctness(cells),
        "checklist": plain(shortest),
        "detection": plain(lattice.held_out_detection(cells, categories, progress=portion(progress, 0.3, 1))),
    }


@method(version=1)
def series(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """Parameters: `confirmed`, `apart` and `seed`, as `fit_series` takes them.

    `SeriesModel.from_json(result["model"])` places new signatures.
    """
    fit = lattice.fit_series(
        inputs["signatures"]["cells"],
        confirmed=parameters.get("confirmed", ()),
        apart=parameters.get("apart", ()),
        seed=parameters.get("seed", 0),
        progress=progress,
    )
    return {
        "series": plain(fit.series),
        "links": plain(fit.links),
        "too_few_checks": list(fit.too_few_checks),
        "fails_everything": list(fit.fails_everything),
        "model": fit.model.to_json(),
    }


@method(version=1)
def link(inputs: Inputs, parameters: Parameters, progress: Progress) -> Result:
    """How much likelier one document is from each of some series than from a new forger.

    The snapshot `link` holds its `signature`, and the `sizes`, `votes`, `base` and `slip` of a `SeriesModel`
    that does not include it. `chances` are each check's of being reproduced: in the series, and by a new forger.
    """
    given = inputs["link"]
    model = SeriesModel(given["sizes"], given["votes"], given["base"], given["slip"], concentration=1)
    count = len(model.sizes)
    links = model.links(
        np.tile(given["signature"], (count, 1)), np.arange(count), model.votes, np.ones(count)
    )
    return {
        "links": [
            {
                "documents": size,
                "log10_weight": one.log10_weight,
                "carrying": list(one.carrying),
                "differing": list(one.differing),
                "signature": signature_of(votes).tolist(),
                "chances": np.column_stack(model.chances(votes)).tolist(),
            }
            for one, size, votes in zip(links, model.sizes.tolist(), model.votes, strict=True)
        ]
    }
