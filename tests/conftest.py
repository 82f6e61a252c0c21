import random
import shutil

import pytest

from tests.cluster import Broker, Cluster
from tests.harness import Server, event


@pytest.fixture(scope="session")
def java():
    if not shutil.which("mvn"):
        pytest.skip("a Kafka broker needs Java and Maven")


@pytest.fixture(scope="session")
def broker(java, tmp_path_factory):
    with Broker(tmp_path_factory.mktemp("broker")) as running:
        yield running


@pytest.fixture
def cluster(broker, tmp_path):
    with Cluster(broker, tmp_path) as running:
        yield running


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as running:
        yield running


@pytest.fixture
def shop(server):
    """A trained server in which user n buys items of group n % 10, named like "3-17"."""
    generator = random.Random(1)
    server.feedback(
        *(
            event(f"u{user}", f"{user % 10}-{item}", "purchase")
            for user in range(300)
            for item in generator.sample(range(40), 6)
        )
    )
    server.call("Train")
    return server


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the fault tests at full length")


@pytest.fixture
def long(request):
    return request.config.getoption("--long")
