"""Folders, and a MinIO of the matrix's own."""

import contextlib
import os
import shutil
import socket
import subprocess
import time

from pyarrow import fs

BUCKET = "matrix"
KEY, SECRET = "squire", "squire-secret"


@contextlib.contextmanager
def minio(program, directory):
    """Starts it on loopback, and points the environment at it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    (directory / "data" / BUCKET).mkdir(parents=True)
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://{host}:{port}",
        AWS_ACCESS_KEY_ID=KEY,
        AWS_SECRET_ACCESS_KEY=SECRET,
        AWS_REGION="us-east-1",
    )
    settings = {"ROOT_USER": KEY, "ROOT_PASSWORD": SECRET, "UPDATE": "off", "BROWSER": "off"}
    with (directory / "log").open("w") as log:
        server = subprocess.Popen(
            [program, "server", f"--address={host}:{port}", "--certs-dir=certs", "data"],
            cwd=directory,
            env={f"MINIO_{name}": value for name, value in settings.items()} | {"HOME": directory},
            stdout=log,
            stderr=log,
        )
    try:
        await_bucket()
        yield
    finally:
        server.kill()
        server.wait()


def await_bucket():
    deadline = time.monotonic() + 60
    while True:
        try:
            return s3().get_file_info(fs.FileSelector(BUCKET))
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def s3():
    endpoint = os.environ["AWS_ENDPOINT_URL"]
    return fs.S3FileSystem(
        access_key=KEY, secret_key=SECRET, region="us-east-1", endpoint_override=endpoint
    )


def options(uri):
    if not uri.startswith("s3://"):
        return None
    return {
        "aws_access_key_id": KEY,
        "aws_secret_access_key": SECRET,
        "aws_region": "us-east-1",
        "aws_endpoint": os.environ["AWS_ENDPOINT_URL"],
        "allow_http": "true",
    }


def copy(source, target):
    if not source.startswith("s3://"):
        shutil.copytree(source, target)
        return
    store = s3()
    source, target = source.removeprefix("s3://"), target.removeprefix("s3://")
    for entry in store.get_file_info(fs.FileSelector(source, recursive=True)):
        if entry.is_file:
            store.copy_file(entry.path, target + entry.path.removeprefix(source))
