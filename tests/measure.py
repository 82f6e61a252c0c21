"""The quality figures, measured through a running server. Tests and benchmarks share them."""

import csv
import gzip
import math
import random
from collections import defaultdict

from tests.harness import DATA


def rows(name):
    with gzip.open(DATA / name, "rt", newline="") as file:
        yield from csv.DictReader(file)


def items_by_user(name, behavior=None):
    items = defaultdict(set)
    for row in rows(name):
        if behavior in (None, row["behavior"]):
            items[row["user_id"]].add(row["item_id"])
    return items


def judge(lists, answers, top):
    """Mean precision, hit rate and NDCG over the users who have answers."""
    totals = {"precision": 0, "hit_rate": 0, "ndcg": 0}
    for user, right in answers.items():
        hits = [place for place, item in enumerate(lists[user]) if item in right]
        best = sum(1 / math.log2(place + 2) for place in range(min(top, len(right))))
        totals["precision"] += len(hits) / top
        totals["hit_rate"] += bool(hits)
        totals["ndcg"] += sum(1 / math.log2(place + 2) for place in hits) / best
    return {name: total / len(answers) for name, total in totals.items()}


def load(server, data_set):
    server.cli("import", "events", DATA / data_set / "train.csv.gz")
    server.cli("train")


def rank(server, data_set, top, **request):
    answers = items_by_user(f"{data_set}/test.csv.gz", "purchase")
    lists = {user: server.recommend(user, count=top, **request) for user in answers}
    return judge(lists, answers, top)


def classify(server, data_set, seed, spoil=None):
    """The mean reward of one shuffled pass over a labelled table, learning from clicks alone."""
    table = list(rows(f"uci/{data_set}.csv.gz"))
    labels = sorted({row["label"] for row in table})
    generator = random.Random(seed)
    generator.shuffle(table)
    tenant = f"{data_set}-{seed}"
    clicks = 0
    for row in table:
        context = {name: float(value) for name, value in row.items() if name != "label"}
        if spoil:
            spoil(context, generator)
        request = {"context": context, "candidate_ids": labels, "policy": "linucb", "count": 1}
        answer = server.call("Recommend", tenant=tenant, **request)
        if answer.items[0].item_id == row["label"]:
            clicks += 1
            click = {"recommendation_id": answer.recommendation_id, "behavior": "click"}
            server.feedback(click, tenant=tenant)
    return clicks / len(table)
