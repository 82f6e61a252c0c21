"""Checks `longtail eval policy` against the obp package, on the Open Bandit files.

obp's own requirements are old and large (PyTorch), and its estimators need none of them. So it is
installed without them, and only its estimators' module is loaded.
"""

import importlib
import subprocess
import sys
import tempfile
import types
from collections import Counter
from unittest.mock import MagicMock

import numpy as np

from tests import measure
from tests.harness import DATA, cli_json


def load_obp(directory):
    install = [
        "install",
        "-q",
        "--no-deps",
        "--ignore-requires-python",
        "--target",
        directory,
        "obp==0.5.7",
    ]
    subprocess.run(
        [sys.executable, "-m", "pip", "--disable-pip-version-check", *install], check=True
    )
    sys.modules["torch"] = MagicMock(Tensor=type("Tensor", (), {}))
    for name in ("obp", "obp.ope"):
        sys.modules[name] = types.ModuleType(name)
        sys.modules[name].__path__ = [f"{directory}/{name.replace('.', '/')}"]
    return importlib.import_module("obp.ope.estimators")


def guesses(actions, rewards, count):
    """The reward model of `eval policy`: each item's mean so far, shrunk to the mean of all."""
    table = np.zeros((len(actions), count, 3))
    shown, earned = np.zeros(count), np.zeros(count)
    for row, (action, reward) in enumerate(zip(actions, rewards, strict=True)):
        table[row] = ((earned + 100 * earned.sum() / max(row, 1)) / (shown + 100))[:, None]
        shown[action] += 1
        earned[action] += reward
    return table


def compare(obp, name):
    rows = list(measure.rows(name))
    items = list(Counter(row["item_id"] for row in rows))  # In the order in which they appear.
    log = {
        "action": np.array([items.index(row["item_id"]) for row in rows]),
        "reward": np.array([int(row["click"]) for row in rows]),
        "position": np.array([int(row["position"]) - 1 for row in rows]),
        "pscore": np.array([float(row["propensity_score"]) for row in rows]),
    }
    log["estimated_rewards_by_reg_model"] = guesses(log["action"], log["reward"], len(items))
    shape = (len(rows), len(items), 3)
    policies = {
        "random": np.full(shape, 1 / len(items)),
        "fixed": np.tile(np.eye(len(items), 3), (len(rows), 1, 1)),
    }
    estimators = {
        "replay": obp.ReplayMethod(),
        "ips": obp.InverseProbabilityWeighting(),
        "snips": obp.SelfNormalizedInverseProbabilityWeighting(),
        "doubly_robust": obp.DoublyRobust(),
    }
    ours = cli_json("eval", "policy", DATA / name, "--policies", "random,fixed")["policies"]
    for policy, distribution in policies.items():
        for key, estimator in estimators.items():
            if (policy, key) == ("random", "replay"):
                continue  # obp's replay takes the likeliest item, where ours draws one.
            theirs = estimator.estimate_policy_value(action_dist=distribution, **log)
            print(f"{name} {policy:6} {key:13} {ours[policy][key]:.9f}  obp {theirs:.9f}")
            assert abs(ours[policy][key] - theirs) < 1e-9


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as packages:
        estimators_module = load_obp(packages)
        for file in ("obd/random-men.csv.gz", "obd/bts-men.csv.gz"):
            compare(estimators_module, file)
