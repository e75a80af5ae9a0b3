import sys
import threading
import time
from collections import Counter
from collections.abc import Callable

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.defaults import server_error

Handler = Callable[[HttpRequest], HttpResponse]


def no_store(get_response: Handler) -> Handler:
    """Keep case content out of browser and proxy caches. Static files are answered before this."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Cache-Control"] = "no-store"
        return response

    return respond


def rate_limit(get_response: Handler) -> Handler:
    """Counted in this process, so that it costs no round trip and works while Redis is away."""
    counts: Counter[object] = Counter()
    lock, minute = threading.Lock(), 0

    def respond(request: HttpRequest) -> HttpResponse:
        nonlocal minute
        caller = request.user.pk or (
            request.headers.get("Authorization", "")[:80],
            request.META.get("REMOTE_ADDR"),
        )
        now, second = divmod(int(time.time()), 60)
        with lock:
            if now != minute:
                minute = now
                counts.clear()
            counts[caller] += 1
            allowed = counts[caller] <= settings.REQUESTS_A_MINUTE
        if allowed:
            return get_response(request)
        reason = _("More than %(most)d requests came from you in a minute. Wait, then go on.")
        return _come_back(request, 429, reason % {"most": settings.REQUESTS_A_MINUTE}, 60 - second)

    return respond


def outage_or_fault(request: HttpRequest) -> HttpResponse:
    """Django's last resort, which also sees what fails in middleware. Say so when a service is away or full."""
    from redis import RedisError  # Slow to import, and seldom needed.

    if not isinstance(sys.exception(), OperationalError | InterfaceError | OSError | RedisError):
        return server_error(request)
    reason = _(
        "A part of Intaglio is away, or its disk is full. Try again shortly, and tell an administrator."
    )
    return _come_back(request, 503, reason, 10)


def _come_back(request: HttpRequest, status: int, reason: str, seconds: int) -> HttpResponse:
    headers = {"Retry-After": str(seconds)}
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": reason}, status=status, headers=headers)
    return HttpResponse(
        render_to_string("come_back.html", {"reason": reason}), status=status, headers=headers
    )
