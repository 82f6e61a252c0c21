"""Starts the real server, and calls it over its socket. Tests and benchmarks share it."""

import http.client
import itertools
import json
import os
import re
import subprocess
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import grpc
from google.protobuf import descriptor_pool, json_format, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("LONGTAIL_BIN", ROOT / "build" / "bin"))
DATA = Path(os.environ.get("LONGTAIL_DATA", ROOT.parent / "shared" / "data"))


class RefusedError(Exception):
    """The server would not start, and said this."""


def cli(*arguments, status=0, stdin=None):
    """Runs `longtail`, checks its exit status, and returns the finished process."""
    command = [BIN / "longtail", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--json", **options).stdout)


def certificates(folder):
    """An authority, and one certificate from it that serves on loopback and as a client's."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    made = SimpleNamespace(ca=folder / "ca.pem", cert=folder / "cert.pem", key=folder / "key.pem")
    new = ["openssl", "req", "-x509", "-noenc", "-newkey", "ec"]
    new += ["-pkeyopt", "ec_paramgen_curve:P-256"]
    authority = ["-subj", "/CN=authority", "-out", made.ca, "-keyout", folder / "ca.key"]
    authority += ["-addext", "keyUsage=keyCertSign"]
    leaf = ["-subj", "/CN=localhost", "-out", made.cert, "-keyout", made.key]
    leaf += ["-CA", made.ca, "-CAkey", folder / "ca.key", "-addext", "basicConstraints=CA:false"]
    leaf += ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    for options in (authority, leaf):
        subprocess.run(new + options, check=True, capture_output=True)
    return made


class Caller:
    """Calls a server or a balancer. It learns the API by reflection."""

    def __init__(self, address, key=None, tls=None):
        self.address = address
        self.metadata = [("authorization", f"Bearer {key}")] if key else []
        self.options = ["--server", address, *(["--api-key", key] if key else [])]
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
        options += [("grpc.use_local_subchannel_pool", 1)]
        if tls:
            self.options += ["--tls-ca", tls.ca, "--tls-cert", tls.cert, "--tls-key", tls.key]
            pem = (path.read_bytes() for path in (tls.ca, tls.key, tls.cert))
            self.channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(*pem), options)
        else:
            self.channel = grpc.insecure_channel(address, options)
        self.pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(self.channel))
        self.methods = {}
        for service in ("Recommender", "Catalog", "Admin"):
            for method in self.pool.FindServiceByName(f"longtail.v1.{service}").methods:
                request = message_factory.GetMessageClass(method.input_type)
                response = message_factory.GetMessageClass(method.output_type)
                path = f"/longtail.v1.{service}/{method.name}"
                stub = self.channel.unary_unary(
                    path, request.SerializeToString, response.FromString
                )
                self.methods[method.name] = (stub, request)

    def call(self, method, **fields):
        """Calls a method with fields in Protobuf's JSON form."""
        stub, request = self.methods[method]
        return stub(json_format.ParseDict(fields, request()), metadata=self.metadata)

    def recommend(self, user_id="", **fields):
        """Returns the ids in a list."""
        return [item.item_id for item in self.call("Recommend", user_id=user_id, **fields).items]

    def feedback(self, *events, **fields):
        return self.call("Feedback", events=list(events), **fields)

    def send(self, events, **fields):
        """Sends any number of events."""
        for batch in itertools.batched(events, 10_000, strict=False):
            assert self.feedback(*batch, **fields).accepted == len(batch)

    def stats(self, **fields):
        return self.call("GetStats", **fields)

    def cli(self, *arguments, **options):
        return cli(*arguments, *self.options, **options)

    def cli_json(self, *arguments, **options):
        return cli_json(*arguments, *self.options, **options)


class Server(Caller):
    """A longtail-server on loopback ports, which are free ones unless they are given."""

    def __init__(
        self, directory, *flags, key=None, tls=None, mutual=True, ports=(0, 0), variables=None
    ):
        self.directory = Path(directory)
        self.flags = flags
        self.key = key
        self.tls = tls
        self.mutual = mutual
        self.ports = ports
        self.variables = os.environ | (variables or {})
        self.start()

    def start(self):
        self.directory.mkdir(parents=True, exist_ok=True)
        self.log = self.directory / "server.log"
        command = [BIN / "longtail-server", "--data-dir", self.directory / "data", *self.flags]
        command += [f"--listen=127.0.0.1:{self.ports[0]}", f"--http=127.0.0.1:{self.ports[1]}"]
        if self.key:
            command += ["--api-key", self.key]
        if self.tls:
            command += ["--tls-cert", self.tls.cert, "--tls-key", self.tls.key]
            command += ["--tls-client-ca", self.tls.ca] if self.mutual else []
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log, env=self.variables)
        while not (found := re.search(r"gRPC on (\S+),", self.log.read_text())):
            if self.process.poll() is not None:
                raise RefusedError(self.log.read_text())
            time.sleep(0.01)
        self.http = re.search(r"HTTP on ([\d.:]+)", self.log.read_text())[1]
        super().__init__(found[1], self.key, self.tls)

    def stop(self, kill=False):
        """Returns the exit status."""
        self.channel.close()
        (self.process.kill if kill else self.process.terminate)()
        return self.process.wait()

    def restart(self, kill=False):
        self.stop(kill)
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        status = self.stop()
        assert status == 0, self.log.read_text()

    def get(self, path, key=None):
        """Returns the status and the text of a page."""
        with closing(http.client.HTTPConnection(self.http)) as connection:
            connection.request("GET", path, headers={"Authorization": f"Bearer {key or self.key}"})
            response = connection.getresponse()
            return response.status, response.read().decode()

    def megabytes(self, kind):
        """A figure of the process's memory, such as VmRSS."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{kind}:\s*(\d+)", status)[1]) / 1024

    def metrics(self):
        """Each sample, under its name and labels as they are written."""
        lines = self.get("/metrics")[1].splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in samples}


def eventually(condition, seconds=60):
    """Returns the first true value of `condition()`. The limit only keeps a failure finite."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return value


def event(user, item, behavior="view", **fields):
    return {"user_id": user, "item_id": item, "behavior": behavior, **fields}


def ago(**duration):
    """A time in Protobuf's JSON form."""
    return (datetime.now(UTC) - timedelta(**duration)).isoformat()
