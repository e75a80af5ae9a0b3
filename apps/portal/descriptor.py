from django.utils.translation import gettext_lazy as _

from apps.gate import EVERYONE
from apps.portal.parts import MenuItem

PARTS = [MenuItem(title=_("Home"), route="home", icon="house", group="work", roles=EVERYONE, order=0)]
