"""How three kinds of model, and the verdicts, did on notes that they had not seen."""

from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext as _

from apps.analyses.findings import Block, Finding, Picture, Table, Text
from apps.analyses.models import Analysis
from apps.banknotes.findings import pictures
from apps.banknotes.findings.pictures import Data
from apps.banknotes.findings.wording import (
    CLASSES,
    MODELS,
    accuracy_limit,
    classes_in,
    rate,
    track_record,
)
from intaglio.percentages import percent, probability


def present(analysis: Analysis) -> Finding:
    found = analysis.result
    assert found is not None
    if found["best"]:
        choice = _("No model made fewer errors than the %(model)s, which gives the verdicts.") % {
            "model": str(MODELS[found["best"]]).lower()
        }
    else:
        choice = _(
            "With fewer than five forgeries, the set can show only whether a note is unlike the genuine ones."
        )
    method = _(
        "Nested, grouped cross-validation in %(folds)d folds over %(independent_notes)d independent notes. "
        "Each note is judged by models that never saw it, or any row with its id, group or values. Capping, "
        "scaling, tuning and calibration are learned inside each fold. The intervals are Clopper and "
        "Pearson's."
    )
    return Finding(
        conclusion=f"{choice} {track_record(found['verdicts'])}",
        blocks=[*_verdicts(found["verdicts"]), *(_models(found) if found["best"] else ())],
        method=method % found,
        limits=[
            accuracy_limit(),
            _(
                "Several images of one note must share an id or group, or the rates look better than they are."
            ),
        ],
        inconclusive=not found["best"],
    )


def _verdicts(verdicts: Data) -> Iterator[Block]:
    explained = _(
        "A verdict needs a probability of 95%, and reference notes nearby. Otherwise it is inconclusive."
    )
    yield Text(explained, _("Verdicts on unseen notes"))
    confusion = verdicts["confusion"]
    yield Table(
        [_("Known to be"), _("Judged genuine"), _("Judged forged"), _("Inconclusive")],
        [
            [str(CLASSES[truth]), *(str(confusion[truth][said]) for said in CLASSES)]
            for truth in classes_in(confusion)
        ],
    )


def _models(found: Data) -> Iterator[Block]:
    models = [(str(label), found["models"][name]) for name, label in MODELS.items()]
    yield Text(_("Here each model has to answer for every note, however unsure it is."), _("Error rates"))
    yield Table(
        [_("Model"), _("All errors"), _("Forgeries missed"), _("Genuine notes flagged")],
        [
            [label, *(rate(one[of]) for of in ("error", "forged_missed", "genuine_flagged"))]
            for label, one in models
        ],
    )
    sides = classes_in(models[0][1]["confusion"])
    yield Table(
        [_("Model"), _("Known to be"), _("Called genuine"), _("Called forged")],
        [
            [label, str(CLASSES[truth]), *(str(one["confusion"][truth][said]) for said in sides)]
            for label, one in models
            for truth in sides
        ],
        _("Confusion matrices"),
    )
    caption = _(
        "How many forgeries each model catches as it is allowed to flag more genuine notes. Areas under the "
        "curves, where 1 is perfect: %s."
    ) % "; ".join(f"{label.lower()} {one['auc']:.4f}" for label, one in models)
    yield Picture("roc", caption, partial(pictures.roc_curves, found["models"]), heading=_("ROC curves"))
    yield Text(
        _(
            "Unseen notes, grouped by the probability that the chosen model gave "
            "them. The last two columns should agree."
        ),
        _("Calibration"),
    )
    yield Table(
        [_("Notes"), _("Mean probability of forgery"), _("Share that were forged")],
        [
            [str(band["notes"]), probability(band["stated"]), percent(band["found"])]
            for band in found["models"][found["best"]]["calibration"]
        ],
    )
