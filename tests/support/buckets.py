"""A bucket on the test server that `.ci/s3` starts."""

import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from tests.support.project import require_dependency

URL_VARIABLE = "DOCWEIR_TEST_S3_URL"


class Bucket:
    """A new bucket. Creating it points the AWS variables to the test server, and disables every other lookup."""

    def __init__(self, monkeypatch):
        import boto3

        url = urlsplit(
            require_dependency(os.environ.get(URL_VARIABLE), f"The S3 server for {URL_VARIABLE} (see .ci/s3)")
        )
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        variables = {
            "AWS_ENDPOINT_URL": f"http://{url.hostname}:{url.port}",
            "AWS_ACCESS_KEY_ID": url.username,
            "AWS_SECRET_ACCESS_KEY": url.password,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": url.hostname,
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        self.name, self.client = f"test-{uuid.uuid4().hex}", boto3.Session().client("s3")
        self.client.create_bucket(Bucket=self.name)

    def write(self, key, content):
        self.client.put_object(Bucket=self.name, Key=key, Body=content)

    def write_all(self, contents):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(self.write, contents, contents.values()))

    def delete(self, key):
        self.client.delete_object(Bucket=self.name, Key=key)

    def rename(self, key, new_key):
        self.client.copy_object(Bucket=self.name, Key=new_key, CopySource={"Bucket": self.name, "Key": key})
        self.delete(key)
