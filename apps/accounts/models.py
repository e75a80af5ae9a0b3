import hashlib
import secrets
from collections.abc import Collection
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.gate import ADMINISTRATORS, ALL_ROWS, CASEWORKERS, NO_ROWS, Gated, Right, Role, Viewer
from apps.portal.language import retold


class Directory(Gated):
    """Everyone can look these up; administrators keep them."""

    class Meta:
        abstract = True

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        keeps = right is Right.CHANGE and user.holds(ADMINISTRATORS)
        return ALL_ROWS if right is Right.VIEW or keeps else NO_ROWS


class Unit(Directory):
    known_by = ("name",)

    name = models.CharField(_("name"), max_length=120, unique=True)
    address = models.TextField(_("address"), blank=True)
    contact = models.CharField(
        _("contact"),
        max_length=200,
        blank=True,
        help_text=_("The telephone number or mailbox for other units."),
    )

    class Meta:
        verbose_name = _("unit")
        verbose_name_plural = _("units")

    def __str__(self) -> str:
        return self.name


class RoleHolder(models.Model):
    is_officer = models.BooleanField(
        _("officer"), default=False, help_text=_("Checks documents, records seizures, requests examinations.")
    )
    is_examiner = models.BooleanField(
        _("examiner"), default=False, help_text=_("Examines exhibits, drafts reports.")
    )
    is_supervisor = models.BooleanField(
        _("supervisor"), default=False, help_text=_("Sees the unit's cases, assigns work, releases reports.")
    )
    is_administrator = models.BooleanField(
        _("administrator"), default=False, help_text=_("Keeps accounts and units. Sees no case content.")
    )

    class Meta:
        abstract = True

    @property
    def roles(self) -> list[Role]:
        return [role for role in Role if getattr(self, f"is_{role}")]

    @property
    def role_names(self) -> str:
        return ", ".join(str(role.label) for role in self.roles)

    def holds(self, roles: Collection[Role]) -> bool:
        return any(role in roles for role in self.roles)


class User(AbstractBaseUser, RoleHolder, Directory):
    username = models.CharField(
        _("user name"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    name = models.CharField(
        _("full name"), max_length=200, db_index=True, help_text=_("As it should stand in a report.")
    )
    email = models.EmailField(_("e-mail"), blank=True)
    telephone = models.CharField(_("telephone"), max_length=40, blank=True)
    unit = models.ForeignKey(Unit, models.PROTECT, related_name="users", verbose_name=_("unit"))
    is_active = models.BooleanField(_("active"), default=True)
    sign_on_id = models.CharField(
        _("single sign-on id"),
        max_length=255,
        blank=True,
        help_text=_("Who this is to the force's sign-on service."),
    )

    objects: ClassVar[BaseUserManager[User]] = BaseUserManager()  # type: ignore[assignment]
    USERNAME_FIELD = "username"
    known_by = ("name",)

    class Meta:
        verbose_name = _("account")
        verbose_name_plural = _("accounts")
        constraints = [
            models.UniqueConstraint(Lower("username"), name="username_is_unique_in_any_case"),
            models.UniqueConstraint(
                fields=["sign_on_id"], condition=~Q(sign_on_id=""), name="one_account_a_sign_on"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def works_on_cases(self) -> bool:
        return self.holds(CASEWORKERS)

    @property
    def unread(self) -> int:
        return self.notifications.filter(is_read=False).count()


class Secret(Gated):
    """Something that a long random string unlocks. Only the string's hash is kept."""

    secret_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("made"), default=timezone.now)
    expires_at = models.DateTimeField(_("expires"))
    ended_at = models.DateTimeField(_("ended"), null=True)

    class Meta:
        abstract = True

    @staticmethod
    def hash_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()

    @classmethod
    def live(cls) -> models.QuerySet[Self]:
        rows: models.QuerySet[Self] = models.QuerySet(cls)
        return rows.filter(ended_at=None, expires_at__gt=timezone.now())

    @property
    def is_live(self) -> bool:
        return self.ended_at is None and self.expires_at > timezone.now()

    def issue(self) -> str:
        secret = secrets.token_urlsafe(32)
        self.secret_hash = self.hash_of(secret)
        self.save()
        return secret


class Token(Secret):
    user = models.ForeignKey(User, models.PROTECT, related_name="tokens", verbose_name=_("account"))
    purpose = models.CharField(_("purpose"), max_length=120, help_text=_("The program that will use it."))

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.purpose

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        return ALL_ROWS if user.holds(ADMINISTRATORS) else Q(user=user.pk)


class Invitation(RoleHolder, Secret):
    """A one-time link: to a new account, to a new password for `user`, or (with no unit) to the first account."""

    name = models.CharField(_("full name"), max_length=200)
    unit = models.ForeignKey(Unit, models.PROTECT, null=True, related_name="+", verbose_name=_("unit"))
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("account"))

    class Meta:
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")

    def __str__(self) -> str:
        return self.name

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        return ALL_ROWS if user.holds(ADMINISTRATORS) else NO_ROWS


class Notification(Gated):
    """Its text names cases by number only: it outlives both membership and erasure."""

    user = models.ForeignKey(User, models.PROTECT, related_name="notifications")
    text = models.CharField(_("notification"), max_length=400)
    url = models.CharField(max_length=200)
    created_at = models.DateTimeField(_("when"), default=timezone.now)
    is_read = models.BooleanField(_("read"), default=False)

    class Meta:
        verbose_name = _("notification")
        verbose_name_plural = _("notifications")
        indexes = [models.Index(fields=["user", "is_read"])]

    def __str__(self) -> str:
        return self.wording

    @property
    def wording(self) -> str:
        return retold(self.text)

    def get_absolute_url(self) -> str:
        return self.url or reverse("notification-list")

    @classmethod
    def allowed(cls, user: Viewer, right: Right) -> Q:
        return Q(user=user.pk)
