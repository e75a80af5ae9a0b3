from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Unit
from apps.cases.models import Exhibit
from apps.gate import EVERYONE
from apps.portal.parts import Action, Panel, Reading, Resource
from apps.reports import exhibits, forms, letterheads
from apps.reports.models import Letterhead

PARTS = [
    Resource(
        model=Letterhead,
        slug="letterheads",
        fields=("unit", "name", "address", "accreditation", "logo"),
        filters=("unit",),
        roles=EVERYONE,
        pages=False,
    ),
    Reading(on=Letterhead, slug="logo", title=_("Logo"), read=letterheads.logo),
    Action(
        on=Unit,
        slug="set-letterhead",
        title=_("Set the letterhead"),
        intro=_(
            "It heads the unit's reports and custody histories. Released reports keep the one they have."
        ),
        submit=_("Save"),
        form=forms.LetterheadForm,
        service=letterheads.set_letterhead,
    ),
    Panel(
        on=Unit,
        template="reports/letterhead.html",
        context=lambda user, unit: {"letterhead": head} if (head := Letterhead.of(unit)).pk else None,
        roles=EVERYONE,
        order=10,
    ),
    Reading(
        on=Exhibit,
        slug="label",
        title=_("Print the label"),
        read=exhibits.label,
        logged="printed",
        button="more",
    ),
    Reading(
        on=Exhibit,
        slug="custody-history",
        title=_("Print the chain of custody"),
        read=exhibits.custody_history,
        logged="printed",
        button="more",
    ),
]
