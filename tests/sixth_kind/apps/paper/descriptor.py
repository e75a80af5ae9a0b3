from apps.paper.models import Sheet
from django import forms

from apps.analyses import services as analyses
from apps.analyses.findings import Finding, Kind
from apps.audit.trail import audited, record
from apps.cases.models import Exhibit
from apps.gate import LABORATORY, Right
from apps.portal.forms import Form
from apps.portal.parts import Action, Resource


class SheetForm(Form):
    model, model_fields = Sheet, ["watermark"]
    top, bottom = forms.FloatField(), forms.FloatField()


@audited()
def measure(user, exhibit, *, watermark, top, bottom):
    sheet = Sheet.objects.create(exhibit=exhibit, watermark=watermark)
    inputs = {"readings": {"microns": [top, bottom]}}
    sheet.analysis = analyses.start(user, "paper.thickness", sheet, title="Thickness", inputs=inputs)
    sheet.save()
    record(user, "added", sheet)
    return sheet


def present(analysis):
    return Finding(conclusion=f"The sheet is {analysis.result['microns']:g} microns thick.", method="A mean.")


PARTS = [
    Resource(
        model=Sheet, slug="sheets", fields=["watermark", "analysis"], columns=["watermark"], roles=LABORATORY
    ),
    Action(
        on=Exhibit,
        slug="measure-paper",
        title="Measure the paper",
        right=Right.EXAMINE,
        form=SheetForm,
        service=measure,
    ),
    Kind(method="paper.thickness", present=present, is_stale=lambda analysis: False),
]
