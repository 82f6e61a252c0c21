"""The figures of docs/evaluation.md that need a server. Arguments pick among the parts."""

import itertools
import sys
import tempfile
import time
import warnings

from tests import measure
from tests.bench.peers import Peers
from tests.harness import DATA, Server

SETS = {"taobao": (10, False), "retail": (5, True), "tmall": (5, True)}  # Top, and repeats.


def show(name, figures):
    print(f"{name:58}", *(f"{key} {value:.4f} " for key, value in figures.items()), flush=True)


def ranking(server, data_set):
    top, repeats = SETS[data_set]
    answers = measure.items_by_user(f"{data_set}/test.csv.gz", "purchase")
    touched = measure.items_by_user(f"{data_set}/train.csv.gz")
    bought = {} if repeats else measure.items_by_user(f"{data_set}/train.csv.gz", "purchase")
    unseen = {user: new for user, items in answers.items() if (new := items - touched[user])}

    def judged(lists, fresh_lists):
        return {
            "": measure.judge(lists, answers, top),
            "untouched answers": measure.judge(lists, unseen, top),
            "untouched answers, in lists of untouched items": measure.judge(
                fresh_lists, unseen, top
            ),
        }

    measure.load(server, data_set)
    request = {"count": top, "allow_repeats": repeats}
    greedy = {**request, "policy": "greedy", "dry_run": True}
    lists = {user: server.recommend(user, **greedy) for user in answers}
    fresh = {
        user: server.recommend(user, exclude_ids=list(touched[user]), **greedy) for user in unseen
    }
    for part, figures in judged(lists, fresh).items():
        show(f"{data_set} greedy {part}", figures)
    show(
        f"{data_set} default policy, no clicks",
        measure.rank(server, data_set, top, allow_repeats=repeats),
    )

    peers, best = Peers(data_set), {}
    for family, score in peers.scorers():
        both = peers.lists(score, answers, top, bought), peers.lists(score, unseen, top, touched)
        for part, figures in judged(*both).items():
            known = best.get((family, part), figures)
            best[family, part] = {name: max(value, known[name]) for name, value in figures.items()}
    for (family, part), figures in best.items():
        show(f"{data_set} {family} {part}", figures)


def streamed(server):
    """Retail in time order, in small batches, with no call to Train."""
    rows = sorted(measure.rows("retail/train.csv.gz"), key=lambda row: row["time"])
    events = ({**row, "time": row["time"].replace(" ", "T") + "Z"} for row in rows)
    while batch := list(itertools.islice(events, 100)):
        server.feedback(*batch)
    for pause in (0, 5):
        time.sleep(pause)
        figures = measure.rank(server, "retail", 5, policy="greedy", allow_repeats=True)
        show(f"retail streamed, asked after {pause} s", figures)


def spoil(context, generator):
    context["device"] = generator.choice(["phone", "desk", "tablet"])
    if generator.random() < 0.01:
        context[f"x{generator.randrange(16)}"] = 1e12


def bandits(server):
    for data_set in ("letter", "pendigits"):
        rewards = [measure.classify(server, data_set, seed) for seed in range(3)]
        show(data_set, {"mean": sum(rewards) / 3, "least": min(rewards), "most": max(rewards)})
        spoiled = measure.classify(server, data_set, 3, spoil)
        show(f"{data_set} with outliers and a useless string", {"reward": spoiled})


def simulated(server, *arguments):
    result = server.cli_json("simulate", *arguments)
    for policy, figures in result["policies"].items():
        names = ["expected_reward", "share_of_best", "gini", "coverage", "cost", "longest_wait"]
        show(f"{arguments[0]} {policy}", {name: figures[name] for name in names if name in figures})


def jester(server):
    policies = ["--policies", "served-linucb,longtail"]
    simulated(server, "ratings", DATA / "jester/ratings.csv.gz", *policies, "--seeds", 3)


def shop(server):
    simulated(
        server,
        "shop",
        "--policies",
        "trending,served-greedy,longtail",
        "--sweep",
        "budget=0.02,0.05,0.1",
    )


def bots(server):
    simulated(server, "shop:bots=0.3", "--policies", "longtail", "--rounds", 143_000)


def scored(server):
    for world in ("shop:scored=yes", "shop:scored=yes:error=0.7"):
        simulated(server, world, "--policies", "fixed,served-linucb", "--rounds", 50_000)


def news(server):
    simulated(
        server,
        "news",
        "--policies",
        "trending,longtail",
        "--sweep",
        "hours=1,3,8",
        "--rounds",
        170_000,
    )


PARTS = {name: lambda server, name=name: ranking(server, name) for name in SETS}
PARTS |= {part.__name__: part for part in (streamed, bandits, jester, shop, bots, scored, news)}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as directory, Server(directory) as running:
            PARTS[part](running)
