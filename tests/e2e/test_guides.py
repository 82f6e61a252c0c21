import os
import re
import subprocess

import pytest

from tests.harness import BIN, ROOT


def run_commands(server, tmp_path, page):
    text = (ROOT / page).read_text()
    script = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    variables = {"PATH": f"{BIN}:{os.environ['PATH']}", "LONGTAIL_SERVER": server.address}
    command = ["bash", "-euo", "pipefail", "-c", script.replace("127.0.0.1:8080", server.http)]
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_readmes_curl_commands_run(server, tmp_path):
    assert '"item_id":"22423"' in run_commands(server, tmp_path, "README.md")


@pytest.mark.parametrize("guide", ["shop", "news", "personalizer"])
def test_a_guides_commands_run(server, tmp_path, guide):
    run_commands(server, tmp_path, f"docs/guides/{guide}.md")
    stats = server.stats(tenant=guide)
    assert stats.rewarded_impressions > 0
    assert stats.unmatched_rewards == 0
