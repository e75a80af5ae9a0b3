from django import forms
from django.utils.translation import gettext_lazy as _

from apps.portal.forms import FilesField, Form


class FilesForm(Form):
    files = FilesField(  # type: ignore[assignment]
        label=_("Files"),
        help_text=_(
            "Scans and photographs (PNG, JPEG, TIFF, PDF and others) or tables. Several at once is fine."
        ),
    )


class PageForm(Form):
    page = forms.IntegerField(label=_("Page"), min_value=1, initial=1)
