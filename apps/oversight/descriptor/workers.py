from django.utils.translation import gettext_lazy as _

from apps.analyses.models import Worker
from apps.gate import ADMINISTRATORS
from apps.oversight import system
from apps.portal.parts import MenuItem, Reading, Resource

PARTS = [
    MenuItem(
        title=_("System"),
        route="worker-status",
        icon="hdd-stack",
        group="oversight",
        roles=ADMINISTRATORS,
        order=90,
    ),
    Resource(
        model=Worker,
        slug="workers",
        fields=("name", "queue", "seen_at"),
        columns=("name", "queue", "seen_at"),
        roles=ADMINISTRATORS,
        pages=False,
    ),
    Reading(
        on=Worker,
        slug="status",
        title=_("Workers, queues and storage"),
        roles=ADMINISTRATORS,
        read=system.status,
        template="oversight/system.html",
    ),
]
