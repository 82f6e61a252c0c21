import json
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


def test_personalizers_requests_arrive_whole(server, tmp_path):
    printed = run_commands(server, tmp_path, "docs/guides/personalizer.md")
    decision = json.loads((tmp_path / "decisions.jsonl").read_text().splitlines()[0])
    (chosen,) = decision["items"]
    assert f'{{"eventId":"event-1","rewardActionId":"{chosen["item_id"]}"}}' in printed
    assert chosen["reward"] == 0.5
    assert sorted(decision["shortlist"]) == ["espresso", "salad"]
    assert decision["context"] == {"time.of_day": "morning", "user.visits": 12}
    assert decision["candidates"][0] == {
        "item_id": "espresso",
        "attributes": {"kind": "drink", "taste.hot": True, "taste.bitter": 0.8},
    }
