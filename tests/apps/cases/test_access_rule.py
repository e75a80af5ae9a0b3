"""The rule for rows that have an author, against the same rule said plainly."""

from itertools import product

import pytest

from apps.cases import services
from apps.cases.models import Case, CustodyEvent, Exhibit, Standing
from apps.gate import Right


def may(roles, standing, in_own_unit, is_author, is_open, right):
    supervises = "supervisor" in roles and (in_own_unit or standing == "reviewer")
    works = "administrator" not in roles
    own = works and standing == "contributor" and is_author
    return {
        Right.VIEW: supervises or own or (works and standing in ("member", "reader")),
        Right.CHANGE: is_open and (supervises or own or (works and standing == "member")),
        Right.EXAMINE: is_open and "examiner" in roles and standing == "member",
        Right.SUPERVISE: supervises,
    }[right]


@pytest.mark.parametrize(
    "roles", [["officer"], ["examiner"], ["supervisor"], ["officer", "supervisor"], ["administrator"]]
)
def test_every_standing_unit_author_and_state(world, roles):
    user, made = world.account("someone", *roles), {}
    for standing, in_own_unit, is_open in product([None, *Standing.values], [True, False], [True, False]):
        owner = world.officer if in_own_unit else world.outsider
        case = services.open_case(owner, title="Case")
        for is_author in (True, False):
            exhibit = services.add_exhibit(owner, case, kind="other", description="Exhibit")
            Exhibit.objects.filter(pk=exhibit.pk).update(added_by=user if is_author else owner)
            made[exhibit.pk] = (standing, in_own_unit, is_author, is_open)
        if standing:
            case.memberships.create(user=user, standing=standing)
        Case.objects.filter(pk=case.pk).update(state="open" if is_open else "closed")
    for right, (model, exhibit) in product(Right, [(Exhibit, "pk"), (CustodyEvent, "exhibit")]):
        found = sorted(pk for pk in model.restrict(user, right).values_list(exhibit, flat=True) if pk in made)
        assert found == [pk for pk, facts in made.items() if may(roles, *facts, right)], (right, model)
