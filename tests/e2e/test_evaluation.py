import random
import re
from xml.etree import ElementTree

import pytest

from tests.harness import cli, cli_json


def test_ranking_figures_match_a_hand_count(tmp_path):
    train, test = tmp_path / "train.csv", tmp_path / "test.csv"
    header = "user_id,item_id,behavior\n"
    train.write_text(header + "a,x,purchase\nb,x,purchase\nb,y,purchase\nc,z,view\n")
    test.write_text(header + "a,y,purchase\nc,z,purchase\n")
    arguments = ["eval", "ranking", "--train", train, "--test", test, "--top", 1]
    models = cli_json(*arguments)["models"]
    # Popular gives a the item y, since a has x, and gives c the item x.
    assert (models["popular"]["precision"], models["popular"]["auc"]) == (0.5, 0.5)
    assert models["popular"]["untouched"]["recall"] == 1
    assert models["history"]["map"] == 1
    assert cli_json(*arguments, "--allow-repeats")["models"]["popular"]["precision"] == 0


def test_a_sweep_over_one_log_repeats_on_any_threads_and_makes_a_page(tmp_path):
    generator = random.Random(1)
    log, page = tmp_path / "log.csv", tmp_path / "report.html"
    rows = [
        f"{n % 50},{n % 5}-{generator.randrange(20)},{generator.choice('24')},{n + 1_600_000}000"
        for n in range(2000)
    ]
    log.write_text("\n".join(["user_id,sku_id,type,time,model_id", *rows]))
    arguments = ["eval", "ranking", log, "--models", "bpr,ebprc", "--sweep", "lambda=0,0.5"]
    result = cli_json(*arguments, "--seeds", 2, "--html", page)
    assert list(result["models"]) == ["bpr", "ebprc:lambda=0", "ebprc:lambda=0.5"]
    assert result == cli_json(*arguments, "--seeds", 2, "--threads", 1)
    assert result["behavior_weights"]["purchase"]["order"] == pytest.approx(1.2 / 2.2)
    plots = re.findall(r"<svg.*?</svg>", page.read_text(), re.DOTALL)
    assert "precision@10 by lambda" in [ElementTree.fromstring(plot)[0].text for plot in plots]
    assert not re.search(r"src=|href=", page.read_text())


def test_simulate_plays_tables_and_ratings(tmp_path):
    table, ratings = tmp_path / "table.csv", tmp_path / "ratings.csv"
    table.write_text("size,colour,label\n" + "1,red,a\n1,blue,b\n9,red,c\n" * 300)
    ratings.write_text("user,a,b,c\n1,9,9,-9\n2,-9,-9,9\n")
    policies = ["--policies", "random,linucb:alpha=1,served-linucb"]
    for world in (["table", table], ["ratings", ratings, "--context-columns", 1]):
        chance, *learners = cli_json("simulate", *world, *policies, "--rounds", 900)[
            "policies"
        ].values()
        assert chance["reward"] < 0.6
        assert all(learner["reward"] > 0.9 for learner in learners)
    assert "priced-moob" in cli("simulate", "paper", "--policies", "best", status=1).stderr


def test_the_servers_own_decisions_tell_what_another_policy_would_earn(server, tmp_path):
    generator = random.Random(1)
    for _ in range(3000):
        answer = server.call("Recommend", candidate_ids=["good", "bad"], count=1, policy="moob")
        if generator.random() < {"good": 0.6, "bad": 0.2}[answer.items[0].item_id]:
            server.feedback({"recommendation_id": answer.recommendation_id, "reward": 1})
    log = tmp_path / "decisions.jsonl"
    server.cli("export", "decisions", log)
    result = cli_json("eval", "policy", log, "--policies", "random")
    assert result["rounds"] == 3000
    assert result["logged"] == pytest.approx(server.stats().rewarded_impressions / 3000)
    random_policy = result["policies"]["random"]
    low, high = random_policy["intervals"]["doubly_robust"]
    assert abs(random_policy["doubly_robust"] - 0.4) < high - low
    assert random_policy["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    "line",
    [
        "{time} {shown} {click} |user {user}:1.0 1:1.0 |7 2:0.5 1:1.0 |8 3:0.5 1:1.0",
        "{time} id-{shown} {click} |user 1 {user} |id-7 |id-8",
    ],
    ids=["R6A", "R6B"],
)
def test_yahoo_lines(tmp_path, line):
    generator = random.Random(1)
    log = tmp_path / "r6.txt"
    with log.open("w") as file:
        for n in range(2000):
            user, shown = generator.choice([2, 3]), generator.choice([7, 8])
            click = int(shown == user + 5)
            print(line.format(time=1241160900 + n, shown=shown, click=click, user=user), file=file)
    policies = cli_json("eval", "policy", log, "--policies", "linucb,linucb-ind,fixed")["policies"]
    for name in ("linucb", "linucb-ind"):
        assert policies[name]["replay"] > 0.97
        assert policies[name]["verdict"] == "better"
    assert policies["fixed"]["replay"] == pytest.approx(0.5, abs=0.05)
    assert policies["fixed"]["verdict"] == "inconclusive"


def test_a_propensity_of_zero_is_an_error_with_its_line(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("item_id,click,propensity_score\na,0,0.5\nb,1,0\n")
    assert "line 3: the propensity must be above 0" in cli("eval", "policy", log, status=1).stderr
