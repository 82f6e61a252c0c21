"""Load for a cluster, which keeps its own record of what was acknowledged."""

import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc

from tests.harness import event, eventually


def stock(caller):
    return caller.feedback(*(event(f"u{n % 20}", f"i{n % 50}") for n in range(200)))


def insist(call):
    """Repeats a call while it is unavailable."""

    def attempt():
        try:
            return [call()]
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.UNAVAILABLE:
                raise

    return eventually(attempt)[0]


class Shoppers:
    """Ask for lists and click on them, sending each click until it is acknowledged."""

    def __init__(self, caller):
        self.caller = caller
        self.clicks = []
        self.failed_lists = []
        self.stop = threading.Event()

    def shop(self, shopper):
        generator = random.Random(shopper)
        for visit in itertools.count():
            if self.stop.wait(0.005):
                return
            user = f"{shopper}-{visit}"
            try:
                shown = self.caller.call("Recommend", user_id=user, count=3)
            except grpc.RpcError as error:
                self.failed_lists.append(error)
                continue
            click = event(user, generator.choice(shown.items).item_id, "click", event_id=user)
            if generator.random() < 0.5:
                click["recommendation_id"] = shown.recommendation_id
            insist(lambda click=click: self.caller.feedback(click))
            self.clicks.append(click)

    def go_on(self, clicks=100):
        wanted = len(self.clicks) + clicks
        eventually(lambda: len(self.clicks) >= wanted)


@contextmanager
def shopping(caller):
    shoppers = Shoppers(caller)
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(shoppers.shop, shopper) for shopper in range(4)]
        try:
            yield shoppers
        finally:
            shoppers.stop.set()
    for run in runs:
        run.result()
