from apps.cases.models.cases import (
    REVIEW_AFTER,
    Case,
    CaseContent,
    LaboratoryContent,
    Membership,
    Standing,
    case_rule,
    first_review,
)
from apps.cases.models.exhibits import CustodyEvent, Exhibit, Person
from apps.cases.models.requests import AccessRequest, ExaminationRequest

__all__ = [
    "REVIEW_AFTER",
    "AccessRequest",
    "Case",
    "CaseContent",
    "CustodyEvent",
    "ExaminationRequest",
    "Exhibit",
    "LaboratoryContent",
    "Membership",
    "Person",
    "Standing",
    "case_rule",
    "first_review",
]
