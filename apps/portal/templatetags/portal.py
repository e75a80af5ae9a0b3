"""Tags and filters that every template has, without loading them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from django import forms, template
from django.conf import settings
from django.contrib import messages
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.gate import Gated, Viewer
from apps.portal.layout import Button, Cell, buttons, plain, table
from apps.portal.parts import MenuItem, parts, resource_of

register = template.Library()
MENU_GROUPS = {"work": "", "reference": gettext_lazy("Reference"), "oversight": gettext_lazy("Oversight")}


@register.simple_tag
def icon(name: str) -> str:
    """A Bootstrap icon, for decoration beside words."""
    return format_html('<i class="bi bi-{}" aria-hidden="true"></i>', name)


@register.simple_tag
def script(path: str) -> str:
    return format_html('<script type="module" src="{}"></script>', static(path))


@register.simple_tag
def is_demonstration() -> bool:
    return bool(settings.DEMONSTRATION)


@register.simple_tag(takes_context=True)
def menu(context: template.RequestContext) -> list[dict[str, Any]]:
    request: Any = context.request
    items = [item for item in parts(MenuItem) if request.user.holds(item.roles)]
    items.sort(key=lambda item: (list(MENU_GROUPS).index(item.group), item.order))
    urls = {item.route: reverse(item.route) for item in items}
    above = [
        url for url in urls.values() if request.path.startswith(url) and (url != "/" or request.path == "/")
    ]
    current = max(above, key=len, default="")
    return [
        {
            "title": MENU_GROUPS[group],
            "links": [
                {"item": item, "url": urls[item.route], "current": urls[item.route] == current}
                for item in members
            ],
        }
        for group, members in groupby(items, lambda item: item.group)
    ]


@register.simple_tag(takes_context=True)
def section(context: template.Context, shown: Mapping[str, Any]) -> str:
    assert context.template is not None
    with context.push(**shown["context"]):
        return context.template.engine.get_template(shown["template"]).render(context)


@register.filter
def placed(offered: Sequence[Button], place: str) -> list[Button]:
    return [button for button in offered or () if button.place == place]


@register.filter
def offered_to(row: Gated, user: Viewer) -> list[Button]:
    return buttons(user, type(row), row)


@register.filter
def at_side(sections: Sequence[Mapping[str, Any]], side: bool) -> list[Mapping[str, Any]]:
    return [section for section in sections or () if section["side"] == side]


@register.filter
def tabulated(rows: Iterable[Gated]) -> list[dict[str, Any]]:
    """Rows of one model as `portal/table.html` takes them, in that model's columns."""
    rows = list(rows)
    return table(rows, resource_of(type(rows[0])).columns) if rows else []


register.filter(plain)


@register.simple_tag(takes_context=True)
def cells(context: template.RequestContext, row: Mapping[str, Any]) -> str:
    """One row of a table. A template would take most of a long list's time over it."""
    return format_html_join(
        "",
        '<td data-label="{}" class="{}">{}</td>',
        (
            (cell.label, cell.fit, _content(cell, row["url"] if place == 0 else "", context.request.path))
            for place, cell in enumerate(row["cells"])
        ),
    )


def _content(cell: Cell, url: str, here: str) -> str:
    if url and url != here:
        return format_html('<a href="{}">{}</a>', url, cell.text)
    return (
        format_html('<span class="state is-{}">{}</span>', cell.code, cell.text) if cell.code else cell.text
    )


@register.filter
def control(field: forms.BoundField) -> str:
    """A field's widget in the theme's style."""
    widget = field.field.widget
    if isinstance(widget, forms.NullBooleanSelect):
        widget.choices = [("", _("Either")), ("true", _("Yes")), ("false", _("No"))]
    if isinstance(widget, forms.CheckboxInput | forms.RadioSelect):
        style = "form-check-input"
    else:
        style = "form-select" if isinstance(widget, forms.Select) else "form-control"
    classes = [widget.attrs.get("class", ""), style, "is-invalid" if field.errors else ""]
    return field.as_widget(attrs={"class": " ".join(classes).strip()})


@register.simple_tag(takes_context=True)
def keep_warnings(context: template.Context) -> str:
    """For a page that will load itself again, perhaps before anyone has read them."""
    shown = context.get("messages")
    if shown and any(message.level >= messages.WARNING for message in shown):
        shown.used = False
    return ""
