"""Words that the descriptors of several apps share."""

from django.urls import reverse
from django.utils.functional import lazy
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise


def _with_link(advice: StrOrPromise) -> SafeString:
    return format_html('{} <a href="{}">{}</a>', advice, reverse("case-list"), _("Go to your cases"))


begun_in_a_case = lazy(_with_link, SafeString)
"""For an empty list whose rows are added elsewhere: what to do, and the way there."""
