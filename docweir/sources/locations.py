"""Where the input is: in a local directory, or under a prefix of an S3 bucket."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from docweir.errors import ConfigError

_URL = re.compile(r"(?s)(?P<scheme>[A-Za-z][A-Za-z\d+.-]+)://(?P<bucket>[^/]*)/?(?P<prefix>.*)")  # s3://docs/2024/
_BUCKET_NAME = re.compile(r"[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class BucketPrefix:
    """The objects whose keys start with `prefix`, which is empty or ends with a slash."""

    bucket: str
    prefix: str

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.prefix}"


InputLocation = Path | BucketPrefix


def parse_input_location(location: str | os.PathLike[str]) -> InputLocation:
    """Return the bucket prefix of an `s3://` URL, or else the absolute path. Raise ConfigError for other URLs."""
    if not (url := _URL.fullmatch(os.fspath(location))):
        return Path(location).resolve()
    if url["scheme"].lower() != "s3" or not _BUCKET_NAME.fullmatch(url["bucket"]):
        # The URL is not quoted, since it may contain a key.
        raise ConfigError(
            "an input URL must have the form s3://BUCKET/PREFIX; "
            "set the server in AWS_ENDPOINT_URL, and the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        )
    return BucketPrefix(url["bucket"], url["prefix"] and f"{url['prefix'].removesuffix('/')}/")
