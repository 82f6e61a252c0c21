"""Generates the package `longtail.v1` from the API's protos, whenever the client is built."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GenerateMessages(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if (root / "PKG-INFO").exists():  # A source archive has the code already.
            return
        protos = root.parent.parent / "proto"
        files = sorted(protos.glob("longtail/v1/*.proto"))
        if not files:
            raise FileNotFoundError(f"{protos} has no protos; install from a whole clone")
        source = root / "src"
        package = source / "longtail" / "v1"
        shutil.rmtree(package, ignore_errors=True)
        flags = [f"--proto_path={protos}", f"--python_out={source}", f"--pyi_out={source}"]
        subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *flags, *files], check=True)
        (package / "__init__.py").touch()
