"""Starts the real server, and calls it over its socket. Tests and benchmarks share it."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import grpc
from google.protobuf import descriptor_pool, json_format, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("LONGTAIL_BIN", ROOT / "build" / "bin"))
DATA = Path(os.environ.get("LONGTAIL_DATA", ROOT.parent / "shared" / "data"))


def cli(*arguments, status=0, stdin=None):
    """Runs `longtail`, checks its exit status, and returns the finished process."""
    command = [BIN / "longtail", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--json", **options).stdout)


class Server:
    """A longtail-server on free loopback ports. It learns the API by reflection."""

    def __init__(self, directory, *flags):
        self.directory = Path(directory)
        self.flags = flags
        self.start()

    def start(self):
        self.directory.mkdir(exist_ok=True)
        self.log = self.directory / "server.log"
        command = [BIN / "longtail-server", "--data-dir", self.directory / "data"]
        command += ["--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", *self.flags]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log)
        while not (found := re.search(r"gRPC on (\S+),", self.log.read_text())):
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.01)
        self.address = found[1]
        self.http = re.search(r"HTTP on ([\d.:]+)", self.log.read_text())[1]
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
        self.channel = grpc.insecure_channel(self.address, options)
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

    def call(self, method, **fields):
        """Calls a method with fields in Protobuf's JSON form."""
        stub, request = self.methods[method]
        return stub(json_format.ParseDict(fields, request()))

    def recommend(self, user_id="", **fields):
        """Returns the ids in a list."""
        return [item.item_id for item in self.call("Recommend", user_id=user_id, **fields).items]

    def feedback(self, *events, **fields):
        return self.call("Feedback", events=list(events), **fields)

    def stats(self, **fields):
        return self.call("GetStats", **fields)

    def cli(self, *arguments, **options):
        return cli(*arguments, "--server", self.address, **options)

    def cli_json(self, *arguments, **options):
        return cli_json(*arguments, "--server", self.address, **options)


def event(user, item, behavior="view", **fields):
    return {"user_id": user, "item_id": item, "behavior": behavior, **fields}
