from .accuracy import check_accuracy, document_correctness, tally
from .basis import Implication, canonical_basis
from .checklist import Checklist, Detection, held_out_detection, shortest_checklist
from .concepts import (
    MAX_WITH_EDGES,
    Concepts,
    TooManyConcepts,
    classic_concepts,
    count_concepts,
    mixed_concepts,
)
from .files import AmbiguousMarks, RepeatedIds, read_signatures, write_signatures
from .made_up import MadeUpSeizures, make_up_seizures
from .matching import Closure, KnownSignatures, Match
from .mixture import Link, Placement, SeriesModel
from .register import Register
from .series import Series, SeriesFit, fit_series
from .signatures import (
    FAILED,
    REPRODUCED,
    UNEXAMINED,
    Pattern,
    SignatureTable,
    checks_needed,
    distinct_signatures,
)
from .validators import VALIDATORS, Judgement, check_digit, validate
from .views import Explorer, MergedChecks, Node, View

__all__ = [
    "FAILED",
    "MAX_WITH_EDGES",
    "REPRODUCED",
    "UNEXAMINED",
    "VALIDATORS",
    "AmbiguousMarks",
    "Checklist",
    "Closure",
    "Concepts",
    "Detection",
    "Explorer",
    "Implication",
    "Judgement",
    "KnownSignatures",
    "Link",
    "MadeUpSeizures",
    "Match",
    "MergedChecks",
    "Node",
    "Pattern",
    "Placement",
    "Register",
    "RepeatedIds",
    "Series",
    "SeriesFit",
    "SeriesModel",
    "SignatureTable",
    "TooManyConcepts",
    "View",
    "canonical_basis",
    "check_accuracy",
    "check_digit",
    "checks_needed",
    "classic_concepts",
    "count_concepts",
    "distinct_signatures",
    "document_correctness",
    "fit_series",
    "held_out_detection",
    "make_up_seizures",
    "mixed_concepts",
    "read_signatures",
    "shortest_checklist",
    "tally",
    "validate",
    "write_signatures",
]
