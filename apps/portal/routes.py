"""The URL table, made from the parts."""

from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, path

from apps.portal import api, pages
from apps.portal.parts import Action, Endpoint, Reading, Resource, Route, parts, resource_of


def page_routes() -> list[URLPattern]:
    routes = [path("", pages.home, name="home"), *(route.pattern for route in parts(Route))]
    for resource in parts(Resource):
        if resource.pages:
            name, given = resource.model._meta.model_name, {"resource": resource}
            routes.append(path(f"{resource.slug}/", pages.list_page, given, name=f"{name}-list"))
            routes.append(path(f"{resource.slug}/<int:pk>/", pages.detail_page, given, name=f"{name}-detail"))
    for action in parts(Action):
        routes.append(path(_address(action), pages.action_page, {"action": action}, name=action.name))
    for reading in parts(Reading):
        if reading.template:
            routes.append(
                path(_address(reading), pages.reading_page, {"reading": reading}, name=reading.name)
            )
    return routes


def api_routes() -> list[URLPattern]:
    views = [(_address(action), api.action_view(action), action.name) for action in parts(Action)]
    views += [(_address(reading), api.reading_view(reading), reading.name) for reading in parts(Reading)]
    for resource in parts(Resource):
        name = resource.model._meta.model_name
        views.append((f"{resource.slug}/", api.list_view(resource), f"{name}-list"))
        views.append((f"{resource.slug}/<int:pk>/", api.detail_view(resource), f"{name}-detail"))
    # The API answers 401 by itself, where a page would redirect.
    return [path(address, login_not_required(view), name=name) for address, view, name in views]


def _address(endpoint: Endpoint) -> str:
    row = "<int:pk>/" if endpoint.roles is None else ""
    return f"{resource_of(endpoint.on).slug}/{row}{endpoint.slug}/"
