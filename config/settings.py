"""One settings file for both ways to run. The environment decides; docs/installing.md lists it."""

import os
import zoneinfo
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP
from django.utils.translation import gettext_lazy
from tzlocal import get_localzone_name

from config.installation import LOOPBACK, data_folder, secret_key


def text(name: str, default: str = "") -> str:
    """An empty setting is an unset one."""
    return os.environ.get(name) or default


def required(name: str) -> str:
    if not text(name):
        raise ImproperlyConfigured(f"{name} is needed too. Set it")
    return text(name)


def whole_number(name: str, default: int) -> int:
    given = text(name, str(default))
    if not given.isdecimal() or not int(given):
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, such as {default}")
    return int(given)


def switch(name: str, default: bool) -> bool:
    given = text(name, str(default)).lower()
    if given not in ("true", "1", "false", "0"):
        raise ImproperlyConfigured(f"{name} must be true or false")
    return given in ("true", "1")


def address(name: str, example: str, *schemes: str) -> str:
    """The message never quotes it, since it may hold a password."""
    try:
        parts = urlsplit(text(name))
        if not text(name) or (parts.scheme in schemes and parts.port != 0):
            return text(name).rstrip("/")
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{name} must look like {example}")


def time_zone(name: str) -> str:
    try:
        return zoneinfo.ZoneInfo(text(name) or get_localzone_name() or "UTC").key
    except zoneinfo.ZoneInfoNotFoundError, ValueError, OSError:
        raise ImproperlyConfigured(f"{name} must name a time zone, such as Europe/Madrid") from None


# A wheel carries the templates and static files inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DATA = data_folder()
DATA.mkdir(mode=0o700, parents=True, exist_ok=True)
DEMONSTRATION_MARK = DATA / "DEMONSTRATION"
DEMONSTRATION = DEMONSTRATION_MARK.exists()
SECRET_KEY = text("INTAGLIO_SECRET_KEY") or secret_key(DATA)
DEBUG = False

INSTALLED_APPS = [
    # Lowest first: an app imports only those above it in this list.
    "apps.audit",
    "apps.portal",
    "apps.accounts",
    "apps.cases",
    "apps.documents",
    "apps.analyses",
    "apps.forgers",
    "apps.writers",
    "apps.loops",
    "apps.fingerprints",
    "apps.banknotes",
    "apps.reports",
    "apps.oversight",
    "config",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "apps.portal.middleware.no_store",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "apps.portal.language.OfficersLanguage",
    "apps.portal.middleware.rate_limit",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "apps.accounts.sign_in.second_factor_required",
    "apps.accounts.sign_in.idle_time_out",
]
ROOT_URLCONF = "config.urls"

# The address

PUBLIC_URL = address("INTAGLIO_URL", "https://intaglio.example", "https", "http") or "http://127.0.0.1:8000"
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = [_public.hostname or "", *LOOPBACK]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _public.scheme == "https"
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:", "blob:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
    "form-action": [CSP.SELF],
}

# Database, queue and files

DATABASES: dict[str, Any] = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA / "intaglio.sqlite3"}
}
if _url := address("DATABASE_URL", "postgresql://user:password@host/database", "postgresql", "postgres"):
    DATABASES["default"] = environ.Env.db_url_config(_url)
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
    # Left to assume a spinning disk, PostgreSQL reads whole tables to find one unit's rows.
    DATABASES["default"]["OPTIONS"].setdefault("options", "-c random_page_cost=1.1 -c jit=off")
else:
    DATABASES["default"]["OPTIONS"] = {
        # Taking the write lock at the start lets writers wait their turn, where they would otherwise fail.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; "
        # One unit's rows lie scattered over more pages than SQLite's own cache holds.
        "PRAGMA mmap_size=2147418112",
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}

CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL := address("REDIS_URL", "redis://:password@host:6379/0", "redis", "rediss"):
    CELERY_BROKER_URL = REDIS_URL
    # Nobody waits for a Redis that is away: the sweeper sends the message again.
    _patience = {"socket_connect_timeout": 2, "socket_timeout": 5}
    # An acknowledgement that cannot reach Redis would fill the worker's one slot for good. The row needs none.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "ack_emulation": False, **_patience}
    _cache = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}
    CACHES = {"default": _cache | {"OPTIONS": _patience}}
else:
    QUEUE_FOLDER = DATA / "queue"
    QUEUE_FOLDER.mkdir(exist_ok=True)
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "config.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(QUEUE_FOLDER),
        "data_folder_out": str(QUEUE_FOLDER),
        "polling_interval": 0.1,
    }
CELERY_TASK_DEFAULT_QUEUE = "short"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
LEASE_SECONDS = whole_number("INTAGLIO_LEASE_SECONDS", 120)

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "apps.documents.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = DATA / "files"
if S3_BUCKET := text("INTAGLIO_S3_BUCKET"):
    # Required, so that boto3 never goes looking for keys or a cloud elsewhere on the network.
    _s3 = {"endpoint_url": "ENDPOINT", "access_key": "ACCESS_KEY", "secret_key": "SECRET_KEY"}
    address("INTAGLIO_S3_ENDPOINT", "https://files.example:8333", "https", "http")
    STORAGES["default"] = {
        "BACKEND": "apps.documents.object_storage.ObjectStorage",
        "OPTIONS": {option: required(f"INTAGLIO_S3_{name}") for option, name in _s3.items()}
        | {"bucket_name": S3_BUCKET, "region_name": text("INTAGLIO_S3_REGION", "us-east-1")},
    }
REQUESTS_A_MINUTE = whole_number("INTAGLIO_REQUESTS_A_MINUTE", 12_000)
DATA_UPLOAD_MAX_NUMBER_FILES = 2000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

# The seal on released reports: a PKCS #12 file with the laboratory's key and certificate

SEAL_FILE = text("INTAGLIO_SEAL_FILE")
SEAL_PASSWORD = text("INTAGLIO_SEAL_PASSWORD")

# Sign-in

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_AGE = 60 * whole_number("INTAGLIO_IDLE_MINUTES", 30)
SECOND_FACTOR_REQUIRED = switch("INTAGLIO_SECOND_FACTOR", not DEMONSTRATION)
ACCOUNT_ADAPTER = "apps.accounts.sign_in.ClosedSignUp"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
# A whole station may share one address, so the tight limit is the one on each account.
ACCOUNT_RATE_LIMITS = {"login": "600/m/ip", "login_failed": "60/m/ip,5/300s/key"}
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "Intaglio"
MFA_TOTP_TOLERANCE = 1  # Clocks drift on a closed network.

if OIDC_ISSUER := text("INTAGLIO_OIDC_ISSUER"):
    INSTALLED_APPS += ["allauth.socialaccount", "allauth.socialaccount.providers.openid_connect"]
    SOCIALACCOUNT_ADAPTER = "apps.accounts.single_sign_on.KnownAccountsOnly"
    SOCIALACCOUNT_LOGIN_ON_GET = True  # The CSP lets no form lead to another site.
    _provider = {
        "provider_id": "sso",
        "client_id": required("INTAGLIO_OIDC_CLIENT_ID"),
        "secret": required("INTAGLIO_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": OIDC_ISSUER, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "apps.portal.templatetags.portal",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("es", "Español")]
LOCALE_PATHS = [ASSETS / "locale"]
TIME_ZONE = time_zone("INTAGLIO_TIME_ZONE")

# The API

FILTERS_EMPTY_CHOICE_LABEL = gettext_lazy("Any")
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "apps.accounts.sign_in.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Intaglio",
    "DESCRIPTION": "Whatever a page does, the API does, through the same services and the same access rules.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],  # Choices stay in place: several models have a `state` or a `kind`.
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"class": "config.logs.JsonLines"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
