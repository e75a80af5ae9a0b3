"""Telling people, in the application, of what concerns them."""

from collections.abc import Iterable

from apps.accounts.models import Notification, User
from apps.gate import Gated


def notify(people: Iterable[User], text: str, about: Gated, *, actor: User | None = None) -> None:
    """Nobody is told of their own act. `text` names cases by number, and holds no case content."""
    url = about.get_absolute_url()
    Notification.objects.bulk_create(
        Notification(user=person, text=text, url=url) for person in set(people) if person != actor
    )


def mark_all_read(user: User) -> None:
    Notification.objects.filter(user=user, is_read=False).update(is_read=True)
