"""The file store on an S3-compatible server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise OSError(str(error)) from error


class ObjectStorage(S3Storage):  # type: ignore[misc]
    """Fails as a disk does, with `OSError`, so that an outage is waited out and not called a fault of ours."""

    max_memory_size = 2**24
    object_parameters = {"ContentType": "application/octet-stream"}  # And not what a browser claimed.
    client_config = Config(
        defaults_mode="standard",  # "auto" would ask the network which cloud this is.
        s3={"addressing_style": "path"},
        connect_timeout=5,
        retries={"total_max_attempts": 2},
    )

    @_as_os_error()
    def _open(self, name: str, mode: str = "rb") -> Any:
        stream = super()._open(name, mode)
        stream.seek(0)  # Fetches it now, and not at the first read.
        return stream

    @_as_os_error()
    def _save(self, name: str, content: File[Any]) -> Any:
        return super()._save(name, content)

    @_as_os_error()
    def delete(self, name: str) -> None:
        super().delete(name)

    @_as_os_error()
    def exists(self, name: str) -> Any:
        return super().exists(name)

    @_as_os_error()
    def get_modified_time(self, name: str) -> Any:
        return super().get_modified_time(name)

    @_as_os_error()
    def listdir(self, name: str) -> Any:
        return super().listdir(name)
