"""Parsing the input argument."""

import pytest

from docweir.errors import ConfigError
from docweir.sources.locations import BucketPrefix, parse_input_location


@pytest.mark.parametrize(
    ("text", "prefix"),
    [("s3://docs", ""), ("S3://docs/", ""), ("s3://docs/a/合同", "a/合同/"), ("s3://docs/a?#/", "a?#/")],
)
def test_prefix_ends_with_a_slash(text, prefix):
    assert parse_input_location(text) == parse_input_location(str(BucketPrefix("docs", prefix)))
    assert parse_input_location(text).prefix == prefix


@pytest.mark.parametrize("text", ["s3://", "gs://docs", "https://example.org/docs", "s3://key:hunter2@docs/a"])
def test_other_url_is_rejected_without_quoting_it(text):
    with pytest.raises(ConfigError, match="s3://BUCKET/PREFIX") as raised:
        parse_input_location(text)
    assert "hunter2" not in str(raised.value)
