"""The URL table, made from the parts. Routes are grouped by resource, so a request is tried against few of them."""

from collections.abc import Iterator

from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, URLResolver, include, path

from apps.portal import api, pages
from apps.portal.parts import Action, Reading, Resource, Route, parts


def page_routes() -> list[URLPattern | URLResolver]:
    own = [path("", pages.home, name="home"), *(route.pattern for route in parts(Route))]
    return [
        *own,
        *(path(f"{resource.slug}/", include(list(_pages(resource)))) for resource in parts(Resource)),
    ]


def api_routes() -> list[URLResolver]:
    return [path(f"{resource.slug}/", include(list(_api(resource)))) for resource in parts(Resource)]


def _pages(resource: Resource) -> Iterator[URLPattern]:
    name = resource.model._meta.model_name
    if resource.pages:
        yield path("", pages.list_page, {"resource": resource}, name=f"{name}-list")
        yield path("<int:pk>/", pages.detail_page, {"resource": resource}, name=f"{name}-detail")
    for address, endpoint in _endpoints(resource):
        if isinstance(endpoint, Action):
            yield path(address, pages.action_page, {"action": endpoint}, name=endpoint.name)
        elif endpoint.template:
            yield path(address, pages.reading_page, {"reading": endpoint}, name=endpoint.name)


def _api(resource: Resource) -> Iterator[URLPattern]:
    name = resource.model._meta.model_name
    views = [
        ("", api.list_view(resource), f"{name}-list"),
        ("<int:pk>/", api.detail_view(resource), f"{name}-detail"),
    ]
    for address, endpoint in _endpoints(resource):
        view = api.action_view(endpoint) if isinstance(endpoint, Action) else api.reading_view(endpoint)
        views.append((address, view, endpoint.name))
    # The API answers 401 by itself, where a page would redirect.
    return (path(address, login_not_required(view), name=name) for address, view, name in views)


def _endpoints(resource: Resource) -> Iterator[tuple[str, Action | Reading]]:
    endpoints: list[Action | Reading] = [*parts(Action), *parts(Reading)]
    for endpoint in endpoints:
        if endpoint.on is resource.model:
            yield f"{'<int:pk>/' if endpoint.roles is None else ''}{endpoint.slug}/", endpoint
