"""What a large tenant costs: a million users, and a million items."""

import json
import time

import numpy as np

from tests.bench import peer_speed
from tests.bench.meters import against_empty, fresh_server, load, made_up_log, seconds


def import_frame(server, kind, frame):
    path = server.directory / f"{kind}.csv"
    frame.to_csv(path, index=False)
    took = seconds(lambda: server.cli("import", kind, path))
    print(f"import of {len(frame):,} {kind}: {took:.0f} s")


def train_and_restart(server):
    print(f"training: {seconds(lambda: server.cli('train')):.0f} s")
    time.sleep(10)
    now, peak = server.megabytes("VmRSS"), server.megabytes("VmHWM")
    print(f"resident {now:.0f} MB, and at most {peak:.0f} MB")
    server.stop()
    print(f"restart: {seconds(server.start):.1f} s")


def many_users():
    with fresh_server() as server:
        import_frame(server, "events", made_up_log(1_000_000, 100_000, 7_000_000))
        train_and_restart(server)
        against_empty(server)
        print(f"backup: {seconds(lambda: server.cli('backup', server.directory / 'out')):.1f} s")


def exported_vectors(server, items):
    vectors = np.zeros((items, 32), np.float32)
    token = ""
    while True:
        page = server.call("ExportEmbeddings", page_token=token)
        for row in page.embeddings:
            vectors[int(row.item_id)] = row.vector
        if not (token := page.next_page_token):
            return vectors


def visitors(log, vectors, count):
    """Places real histories among the items, as a request does."""
    gram = vectors.T @ vectors
    ridge = gram + 0.5 * np.trace(gram) / len(gram) * np.eye(len(gram))
    histories = log[log.user_id < count].groupby("user_id").item_id.unique()
    return np.linalg.solve(ridge, np.array([vectors[own].sum(axis=0) for own in histories]).T).T


def many_items():
    items = 1_000_000
    log = made_up_log(200_000, items, 6_000_000)
    catalog = log[["item_id"]].drop_duplicates()
    catalog = catalog.assign(shelf=catalog.item_id % 1000, price=catalog.item_id % 997)
    with fresh_server() as server:
        import_frame(server, "items", catalog)
        import_frame(server, "events", log)
        train_and_restart(server)
        against_empty(server)
        for name, condition in {
            "0.1% by equals": {"equals": {"attribute": "shelf", "value": 7}},
            "5% by range": {"range": {"attribute": "price", "below": 50}},
            "50% by range": {"range": {"attribute": "price", "below": 500}},
        }.items():
            result = load(server, "--request", json.dumps({"filter": condition}), duration=3)
            print(f"a filter that passes {name}: {result['cpu_us']:.0f} µs")
        vectors = exported_vectors(server, items)
    peer_speed.near_search(vectors, visitors(log, vectors, 300).astype(np.float32))
