from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from apps.portal.routes import api_routes, page_routes

handler500 = "apps.portal.middleware.outage_or_fault"
handler400 = "apps.portal.pages.unreadable_request"
urlpatterns = [
    path("sign-in/", include("apps.accounts.urls")),
    path("api/schema/", login_not_required(SpectacularAPIView.as_view()), name="api-schema"),
    path("api/", include((api_routes(), "api"))),
    *page_routes(),
]
