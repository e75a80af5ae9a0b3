"""Something for the supervisor to decide of each kind: a disclosure, an erasure, a review and a request for access."""

from datetime import timedelta

from django.core.files.base import ContentFile
from django.utils import timezone

from apps.analyses.demonstration import Demonstration
from apps.cases import access, services
from apps.cases.models import REVIEW_AFTER, Case, CustodyEvent
from apps.documents.services import add_table
from apps.oversight import disclosing, retention

Act = CustodyEvent.Act


def populate(demo: Demonstration) -> None:
    _going_to_trial(demo, demo.made["forgers.case"])
    _old_case(demo, "Disputed rent book, settled out of court", "Invented Landlord 1", days_overdue=9)
    cleared = _old_case(demo, "Travel permit that proved genuine", "Invented Traveller 3", days_overdue=30)
    retention.request_erasure(demo.officer, cleared, ground="no_longer_needed")


def _going_to_trial(demo: Demonstration, case: Case) -> None:
    report = case.reports.get()
    exhibit = report.exhibits.earliest("position")
    for user, act, holder, note in (
        (demo.examiner, Act.HANDED_OVER, "Exhibit store, shelf 4", "Sealed again in bag VS-20417."),
        (demo.officer, Act.RECEIVED, "", "Seal unbroken. Signed out for the hearing."),
        (demo.officer, Act.HANDED_OVER, "Registry of the Invented Court", "Receipt 0042."),
    ):
        services.record_custody(user, exhibit, act=act, holder=holder, note=note)
    retention.set_retention(
        demo.supervisor, case, review_on=case.review_on, legal_hold="Trial pending at the Invented Court."
    )
    disclosing.request_disclosure(
        demo.examiner, report, recipient="Invented Defence Expert", purpose="Made-up order 17 of the court."
    )
    access.ask_to_join(demo.other_officer, case, reason="Made up. We seized a licence with the same faults.")


def _old_case(demo: Demonstration, title: str, name: str, days_overdue: int) -> Case:
    case = services.open_case(demo.officer, title=title, summary="Made up.")
    person = services.add_person(demo.officer, case, name=name, category="suspect")
    exhibit = services.add_exhibit(demo.officer, case, kind="other", description="Papers", person=person)
    add_table(demo.officer, exhibit, ContentFile(f"paper,holder\n1,{name}\n".encode(), "made-up-list.csv"))
    services.record_custody(demo.officer, exhibit, act=Act.RETURNED, holder=name)
    services.close_case(demo.supervisor, case)
    due = timezone.now() - timedelta(days=days_overdue)
    Case.objects.filter(pk=case.pk).update(opened_at=due - REVIEW_AFTER, review_on=due.date())
    return case
