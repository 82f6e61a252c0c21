"""The engine's inner loops beside other libraries', on the same inputs and on one thread."""

import subprocess
import tempfile
from pathlib import Path

import faiss
import numpy as np
import pandas as pd
import vowpalwabbit
from implicit.bpr import BayesianPersonalizedRanking
from mabwiser.mab import MAB, LearningPolicy
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from tests.bench.meters import TAOBAO, seconds
from tests.bench.peers import WEIGHTS
from tests.harness import BIN

DIMENSIONS = 32


def ours(arguments, inputs, outputs):
    """Runs bench-kernels three times. Returns its least seconds for each step, and its arrays."""
    with tempfile.TemporaryDirectory() as folder:
        for name, array in inputs.items():
            np.ascontiguousarray(array).tofile(Path(folder, name))
        command = [BIN / "bench-kernels", *map(str, arguments)]
        each = min(float(subprocess.check_output(command, cwd=folder)) for _ in range(3))
        return each, *(np.fromfile(Path(folder, name), kind) for name, kind in outputs.items())


def best_of_three(work):
    return min(seconds(work) for _ in range(3))


def vowpal_seconds(options, lines):
    """By its own C++ driver and from its binary cache, which is its fastest way."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "log").write_text("\n".join(lines))
        files = f"--quiet -d {folder}/log --cache_file {folder}/cache"
        vowpalwabbit.Workspace(f"{options} {files}").finish()
        return best_of_three(lambda: vowpalwabbit.Workspace(f"{options} {files}").finish())


def bandit(arms):
    rounds = 1_000_000 // arms
    generator = np.random.default_rng(1)
    contexts = generator.normal(size=(rounds, DIMENSIONS)).astype(np.float32) / DIMENSIONS**0.5
    rewards = contexts @ generator.normal(size=(DIMENSIONS, arms)).astype(np.float32)
    inputs = {"contexts": contexts, "rewards": rewards}
    each, chosen = ours(["bandit", DIMENSIONS], inputs, {"chosen": np.uint32})
    earned = rewards[np.arange(rounds), chosen]
    print(
        f"{arms} arms: {each * 1e6:.1f} µs, "
        f"earning {earned.mean() / rewards.max(axis=1).mean():.0%} of the best"
    )

    # Vowpal Wabbit predicts for every arm, and then learns from the one that was chosen here.
    features = [" ".join(f"x{k}:{value:.4f}" for k, value in enumerate(x)) for x in contexts]
    log = list(zip(features, chosen, earned, strict=True))
    by_number = (f"{arm + 1}:{-reward}:0.5 |U {x}" for x, arm, reward in log)
    by_features = (
        f"shared |U {x}\n"
        + "".join(f"{f'0:{-reward}:0.5' if a == arm else ''} |A a{a}\n" for a in range(arms))
        for x, arm, reward in log
    )
    model = MAB(list(range(arms)), LearningPolicy.LinUCB(alpha=0.5), n_jobs=1)
    model.fit(np.arange(arms), np.zeros(arms), np.zeros((arms, DIMENSIONS)))

    def mabwiser_round(n):
        arm = model.predict(contexts[n : n + 1])
        model.partial_fit([arm], [rewards[n, arm]], contexts[n : n + 1])

    for name, theirs in {
        "Vowpal Wabbit --cb_explore_adf": vowpal_seconds("--cb_explore_adf -q UA", by_features)
        / rounds,
        "Vowpal Wabbit --cb_explore": vowpal_seconds(f"--cb_explore {arms}", by_number) / rounds,
        "MABWiser LinUCB": seconds(lambda: [mabwiser_round(n) for n in range(50)]) / 50,
    }.items():
        print(f"  {name}: {theirs * 1e6:.0f} µs, {theirs / each:.1f} times")


def descent():
    """One pair of each user is held out of the training file, and is what both are judged on."""
    epochs = 20
    log = pd.read_csv(TAOBAO)
    log = log.assign(user=log.user_id.factorize()[0], item=log.item_id.factorize()[0])
    pairs = (
        log.assign(weight=log.behavior.map(WEIGHTS))
        .groupby(["user", "item"])
        .weight.sum()
        .reset_index()
    )
    held = (
        pairs[pairs.groupby("user").item.transform("size") > 1]
        .groupby("user")
        .sample(1, random_state=1)
    )
    pairs = pairs.drop(held.index)
    matrix = csr_matrix((np.ones(len(pairs), np.float32), (pairs.user, pairs.item)))
    held = held[held.item < matrix.shape[1]].head(5000)

    def hit_rate(users, items, biases=0):
        scores = users[held.user] @ items.T + biases
        scores[matrix[held.user].nonzero()] = -np.inf
        return ((scores > scores[np.arange(len(held)), held.item, None]).sum(axis=1) < 10).mean()

    trials = []
    for rate in (0.01, 0.03, 0.1):
        model = BayesianPersonalizedRanking(
            64, rate, iterations=epochs, num_threads=1, random_state=1
        )
        took = seconds(lambda model=model: model.fit(matrix, show_progress=False))
        trials.append(
            (hit_rate(model.user_factors, model.item_factors), epochs * len(pairs) / took)
        )
    quality, speed = max(trial[0] for trial in trials), max(trial[1] for trial in trials)
    print(f"implicit's BPR: {speed / 1e6:.1f} million steps a second, hit rate {quality:.3f}")
    outputs = dict.fromkeys(["users", "items", "biases"], np.float32)
    for name, weight in (("BPR", 0), ("EBPRC", 0.3)):
        inputs = {"pairs": pairs.to_numpy(np.uint32)}
        each, users, items, biases = ours(["descent", weight, epochs, 1], inputs, outputs)
        on_two, same_users, *_ = ours(["descent", weight, epochs, 2], inputs, outputs)
        assert np.array_equal(users, same_users)
        quality = hit_rate(users.reshape(-1, 64), items.reshape(-1, 64), biases)
        print(
            f"{name}: {1e-6 / each:.1f} million, {1 / each / speed:.1f} times, "
            f"hit rate {quality:.3f}; on two threads, {each / on_two:.2f} times more"
        )


def recall(found, exact):
    return np.mean(
        [len({*a} & {*b}) / 100 for a, b in zip(found.reshape(-1, 100), exact, strict=True)]
    )


def one_at_a_time(index, queries):
    return best_of_three(lambda: [index.search(query[None], 100) for query in queries]) / len(
        queries
    )


def search(kind, vectors, queries):
    """Times our search and Faiss's flat one. Returns the true answers."""
    faiss.omp_set_num_threads(1)
    flat = faiss.IndexFlatIP(vectors.shape[1])
    flat.add(vectors)
    exact = flat.search(queries, 100)[1]
    inputs = {"vectors": vectors, "queries": queries}
    each, found = ours([kind, vectors.shape[1]], inputs, {"found": np.uint32})
    theirs = one_at_a_time(flat, queries[:50])
    batched = best_of_three(lambda: flat.search(queries, 100)) / len(queries)
    print(
        f"{kind} top 100 of {vectors.shape}: {each * 1e6:.0f} µs, recall {recall(found, exact):.4f}"
    )
    print(
        f"  Faiss flat: {theirs * 1e6:.0f} µs, {theirs / each:.1f} times; "
        f"in one batch {batched * 1e6:.0f} µs"
    )
    return exact


def near_search(vectors, queries):
    exact = search("near", vectors, queries)
    index = faiss.index_factory(vectors.shape[1], "IVF1024,Flat", faiss.METRIC_INNER_PRODUCT)
    index.train(vectors)
    index.add(vectors)
    while (found := recall(index.search(queries, 100)[1], exact)) < 0.95:
        index.nprobe += 1 + index.nprobe // 4
    print(
        f"  Faiss IVF, {index.nprobe} probes: "
        f"{one_at_a_time(index, queries) * 1e6:.0f} µs, recall {found:.4f}"
    )


def main():
    threadpool_limits(1)
    for arms in (100, 1000):
        bandit(arms)
    descent()
    generator = np.random.default_rng(1)
    for shape in ((12_000, 32), (100_000, 32), (100_000, 64)):
        queries = generator.normal(size=(1000, shape[1])).astype(np.float32)
        search("exact", generator.normal(size=shape).astype(np.float32), queries)
