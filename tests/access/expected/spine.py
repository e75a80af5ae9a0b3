from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP

from apps.accounts import services as accounts
from apps.accounts.models import User
from apps.accounts.notifications import notify
from apps.analyses import services as analyses
from apps.cases import access, examinations, services
from apps.documents.services import add_picture
from tests.access.who import (
    ADMINISTRATOR,
    ANY_CASEWORKER,
    ANY_LABORATORY,
    EXAMINER,
    ITS_LABORATORY,
    OFFICER,
    PUBLIC,
    SIGNED_IN,
    SUPERVISOR,
    THE_CASE,
)
from tests.world import SECRET, picture


def build(world):
    for user in User.objects.all():
        TOTP.activate(user, "A" * 32)
        RecoveryCodes.activate(user)
    notify([world.officer], "News", world.case)
    asker = world.account("asker", "officer", unit=world.elsewhere)
    return {
        "unit": world.unit,
        "user": world.officer,
        "invitation": accounts.invite(world.administrator, name="New", unit=world.unit, is_officer=True).row,
        "token": accounts.issue_token(world.officer, purpose="Script", days=1).row,
        "notification": world.officer.notifications.latest("pk"),
        "case": world.case,
        "person": services.add_person(world.officer, world.case, name=SECRET, category="suspect"),
        "exhibit": world.exhibit,
        "custodyevent": world.exhibit.custody.get(),
        "membership": world.case.memberships.get(user=world.examiner),
        "accessrequest": access.ask_to_join(asker, world.case, reason=SECRET),
        "examinationrequest": examinations.request_examination(world.officer, world.case, question=SECRET),
        "document": add_picture(world.officer, world.exhibit, picture(name=f"{SECRET}.png")),
        "analysis": analyses.start(
            world.examiner, "trial.mean", world.exhibit, title=SECRET, inputs={"sample": {"values": [1, 2]}}
        ),
    }


PATH_VALUES = {"analysis-picture": {"name": "bars"}, "welcome": {"secret": "unknown"}}

EXPECTED = {
    "healthz api-schema account_login account_logout account_inactive mfa_authenticate": PUBLIC,
    "welcome": set(),  # Nobody holds the link; the link itself is tested with the accounts.
    "home account_reauthenticate account_change_password": SIGNED_IN,
    "mfa_index mfa_reauthenticate mfa_activate_totp mfa_generate_recovery_codes": SIGNED_IN,
    "mfa_deactivate_totp mfa_view_recovery_codes mfa_download_recovery_codes": SIGNED_IN,
    "unit-list unit-detail user-list user-detail user-progress user-stop": SIGNED_IN,
    "unit-add unit-edit user-invite user-edit user-reset": ADMINISTRATOR,
    "invitation-list invitation-detail invitation-revoke": ADMINISTRATOR,
    "token-list token-issue notification-list notification-mark-read": SIGNED_IN,
    "token-detail token-revoke": OFFICER | ADMINISTRATOR,
    "notification-detail": OFFICER,
    "case-list case-open case-search case-ask-for-access person-list exhibit-list document-list": ANY_CASEWORKER,
    "custodyevent-list membership-list accessrequest-list examinationrequest-list": ANY_CASEWORKER,
    "case-detail case-edit case-add-person case-add-exhibit case-add-member case-request-examination": THE_CASE,
    "case-close case-reopen case-hand-over examinationrequest-assign": SUPERVISOR,
    "person-detail person-edit membership-detail custodyevent-detail": THE_CASE,
    "exhibit-detail exhibit-edit exhibit-record-custody exhibit-add-files": THE_CASE,
    "membership-remove accessrequest-detail accessrequest-grant accessrequest-refuse": OFFICER | SUPERVISOR,
    "examinationrequest-detail examinationrequest-withdraw": THE_CASE,
    "document-detail document-original document-preview document-thumbnail": THE_CASE,
    "analysis-list": ANY_LABORATORY,
    "analysis-detail analysis-progress analysis-finding analysis-picture": ITS_LABORATORY,
    "analysis-cancel analysis-retry analysis-repeat": EXAMINER,
}
