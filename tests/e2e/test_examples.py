"""The examples in client/examples, and the Python in docs/clients.md."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import ROOT, Server, event

KEY = "an-example-key-0123456789"


def run(command, folder, status=0, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # For buf.
    environment = os.environ | {"PATH": path} | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.mark.parametrize(
    ("tool", "steps", "program"),
    [
        ("go", ["go generate", "go build -o example"], "./example"),
        ("node", ["npm ci --ignore-scripts --no-audit --prefer-offline"], "node main.js"),
    ],
    ids=["go", "node"],
)
def test_an_example_gets_a_list_and_its_click_is_credited(tmp_path, tool, steps, program):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    example = Path("client", "examples", tool)
    for folder in (example, "proto"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=lambda *_: ["node_modules"])
    for step in steps:
        run(step.split(), tmp_path / example)

    def run_example(server, key, status=0):
        variables = {"LONGTAIL_SERVER": server.address, "LONGTAIL_API_KEY": key}
        return run([*program.split(), "ann"], tmp_path / example, status, **variables)

    for key in ("", KEY):
        with Server(tmp_path / f"server{key}", key=key or None) as server:
            server.feedback(*(event("bob", item) for item in "abcde"))
            listed = run_example(server, key).stdout.split()
            assert sorted(listed) == list("abcde")
            assert server.stats().rewarded_impressions == 1
            [click] = server.call("ExportUser", user_id="ann").events
            assert (click.item_id, click.behavior) == (listed[0], "click")
            if key:
                assert "unauthenticated" in run_example(server, "", status=1).stderr.lower()


def test_the_documented_python_runs(server, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.DOTALL)
    command = [sys.executable, "-c", "\n".join(blocks)]
    assert run(command, tmp_path, LONGTAIL_SERVER=server.address).stdout == ""
    stats = server.stats(tenant="shop")
    assert (stats.items, stats.events, stats.unmatched_rewards) == (9, 1 + 1 + 5 + 2, 0)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a clone")
def test_the_documented_git_install_works_outside_the_checkout(server, tmp_path):
    (command,) = re.findall(r"(pip install .*git\+.*)", (ROOT / "docs/clients.md").read_text())
    run([sys.executable, "-m", "venv", "--without-pip", "venv"], tmp_path)
    python = tmp_path / "venv" / "bin" / "python"
    run(["bash", "-c", command.replace("[pandas]", "")], ROOT, PIP_PYTHON=str(python))
    server.feedback(event("bob", "tea"))
    script = "import longtail; print(longtail.Client().recommend('ann').items[0].item_id)"
    assert run([python, "-c", script], tmp_path, LONGTAIL_SERVER=server.address).stdout == "tea\n"
