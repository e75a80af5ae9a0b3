"""Making and changing a comparison chart."""

from typing import Any

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.trail import amend, audited, record
from apps.writers.models import ComparisonChart, Writer
from apps.writers.services.identification import writers_named
from apps.writers.services.intake import comparable_with
from intaglio.errors import BadInput


@audited()
def make_chart(
    user: User,
    questioned: Writer,
    *,
    known: Writer | None = None,
    code: str = "",
    reason: str = "",
    characters: str = "",
    distinctive_only: bool = False,
) -> ComparisonChart:
    """`known` is a writer of the case, or `code` names one in the reference collection."""
    if bool(known) == bool(code):
        raise BadInput(_("Choose a known writer of this case, or give the code of one in the collection."))
    named = writers_named(known.code if known else code, comparable_with(questioned.case))
    if len(named) > 1 or named[0] == questioned:
        raise BadInput(_("A chart compares this writer with one other."))
    known = named[0]
    if known.case_id != questioned.case_id and not reason.strip():
        raise BadInput(_("Give the reason for looking at a writer of another case. It goes on record."))
    asked = {"known": known, "characters": characters, "distinctive_only": distinctive_only}
    chart = questioned.charts.filter(**asked).first()
    if chart is None:
        chart = questioned.charts.create(known_code=known.code, reason=reason, made_by=user, **asked)
        record(user, "added", chart, known=known.code, reason=reason)
    if known.case_id != questioned.case_id:
        # The reason tells of this case, so it stays in this case.
        record(user, "gave a reason", chart, reason=reason)
        record(user, "consulted", known, case=questioned.case.number)
    return chart


@audited()
def change_chart(user: User, chart: ComparisonChart, **details: Any) -> None:
    amend(user, chart, **details)
    chart.edited_by.add(user)
