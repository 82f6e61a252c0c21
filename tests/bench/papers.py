"""Runs the commands of docs/evaluation.md, prints their tables, and redraws its plots."""

import re
import sys
import tempfile
from pathlib import Path

from tests.harness import DATA, ROOT, cli

ABLATIONS = "popular,history,bpr,gbpr,ebprc,ebprc:lambda=0,ebprc:liked=purchased"
FRONTIER = ["--sweep", "pool=2,3,5,10", "--sweep", "price=0.03,0.1,0.2,0.3,0.4,0.5,1"]


def ranking(data_set, *flags):
    files = ["--train", DATA / data_set / "train.csv.gz", "--test", DATA / data_set / "test.csv.gz"]
    protocol = [] if data_set == "taobao" else ["--top", 5, "--allow-repeats"]
    return ["eval", "ranking", *files, *protocol, *flags]


def sweep(data_set, values):
    return ranking(data_set, "--models", "ebprc", "--sweep", values)


# For each run, its command, and the file for each plot that the docs show.
RUNS = {
    "moob": (
        ["simulate", "paper"],
        {"regret over time": "regret", "test error over time": "error", "gini over time": "gini"},
    ),
    "jester": (
        ["simulate", "ratings", DATA / "jester/ratings.csv.gz", "--rounds", 100_000]
        + ["--policies", "linucb,moob,priced-moob", *FRONTIER],
        {"reward against Gini": "frontier"},
    ),
    "shop": (
        [
            "simulate",
            "shop",
            "--policies",
            "served-greedy,served-moob,longtail",
            "--sweep",
            "budget=0.02,0.05,0.1",
        ],
        {},
    ),
    "textbook-shop": (
        ["simulate", "shop", "--policies", "moob:alpha=0.01,priced-moob:alpha=0.01"]
        + ["--sweep", "price=0,0.002,0.004"],
        {},
    ),
    "taobao": (
        ranking(
            "taobao",
            "--models",
            "popular,history:order=popularity,bpr:factors=64:rate=0.05,ebprc:factors=64:rate=0.05",
        ),
        {},
    ),
}
for name in ("tmall", "retail"):
    RUNS[name] = (
        ranking(name, "--models", ABLATIONS + ",ebprc:factors=64:rate=0.05"),
        {"precision@5 of each model": name},
    )
    RUNS[f"{name}-lambda"] = (
        sweep(name, "lambda=0,0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1"),
        {"map@5 by lambda": f"{name}-lambda"},
    )
    RUNS[f"{name}-tau"] = (
        sweep(name, "tau=0.1,1,24,168,720,8760"),
        {"map@5 by tau": f"{name}-tau"},
    )

if __name__ == "__main__":
    for run in sys.argv[1:] or RUNS:
        command, plots = RUNS[run]
        with tempfile.TemporaryDirectory() as directory:
            page = Path(directory) / "report.html"
            print(f"== {run}\n{cli(*command, '--seeds', 5, '--html', page).stdout}", flush=True)
            for svg, title in re.findall(
                r"(<svg.*?<title>(.*?)<.*?</svg>\n)", page.read_text(), re.S
            ):
                if title in plots:
                    (ROOT / "docs" / "plots" / f"{plots[title]}.svg").write_text(svg)
