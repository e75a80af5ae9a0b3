"""The parts of allauth that we use. There is no sign-up, and no reset by e-mail on a closed network."""

from allauth.account import views as allauth
from django.conf import settings
from django.urls import include, path

from apps.accounts import views

urlpatterns = [
    path("", allauth.login, name="account_login"),
    path("out/", allauth.logout, name="account_logout"),
    path("again/", allauth.reauthenticate, name="account_reauthenticate"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("password/", allauth.password_change, name="account_change_password"),
    path("second-factor/", include("allauth.mfa.urls")),
    path("welcome/<str:secret>/", views.welcome, name="welcome"),
]

if settings.OIDC_ISSUER:
    from allauth.socialaccount.providers.openid_connect import views as oidc

    urlpatterns += [
        path("<slug:provider_id>/start/", oidc.login, name="openid_connect_login"),
        path("<slug:provider_id>/callback/", oidc.callback, name="openid_connect_callback"),
    ]
