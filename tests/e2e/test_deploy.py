"""The package, the image's recipe, and the files in deploy/. No container is started."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.harness import BIN, ROOT, cli, event

DEPLOY = ROOT / "deploy"
CHART = DEPLOY / "helm" / "longtail"
LOCAL_PACKAGES = "/usr/share/mmdebstrap/hooks/file-mirror-automount"
SECRETS = {
    "LONGTAIL_API_KEY": "the-key-with-all-rights",
    "LONGTAIL_METRICS_KEY": "the-key-for-metrics",
    "GRAFANA_PASSWORD": "the-password",
}
LEAST_VALUES = "image.repository=registry.example/longtail,keys.secret=keys"
ALL_VALUES = (
    f"{LEAST_VALUES},replicas=3,keys.fileSecret=more-keys,tls.secret=certificate,tls.mutual=true,"
    "kafka.brokers=kafka:9092,kafka.settingsSecret=sasl,storage.className=fast"
)


def tool(name):
    path = os.pathsep.join([str(ROOT / "build" / "tools" / "bin"), os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=path) or pytest.skip(f"{name} is not installed")


def run(*command, fails=False, **options):
    """Returns what a command printed, or its error if it is meant to fail."""
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert bool(done.returncode) == fails, done.stdout + done.stderr
    return done.stderr if fails else done.stdout


def get(address, path):
    connection = HTTPConnection(address)
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read().decode()
    connection.close()
    assert response.status == 200, body
    return body


@contextmanager
def running(*command, until):
    """Gives what a command has printed up to a pattern, and then stops it."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **options) as process:
        try:
            printed = ""
            while not re.search(until, printed):
                line = process.stdout.readline()
                assert line, printed
                printed += line
            yield printed
        finally:
            process.terminate()
            rest = process.stdout.read()
    assert process.returncode == 0, rest


def assert_the_server_knows(text):
    """It refuses to start with a variable that is not one of its flags."""
    flags = set(re.findall(r"--([a-z-]+)", run(BIN / "longtail-server", "--help")))
    used = {name.lower().replace("_", "-") for name in re.findall(r"LONGTAIL_(\w+)", text)}
    assert used
    assert used - flags - {"server"} == set()


@pytest.fixture
def package(tmp_path):
    build = BIN.resolve().parent
    if not (build / "CPackConfig.cmake").exists():
        pytest.skip("LONGTAIL_BIN is not in a build folder")
    if re.search(r"LONGTAIL_SANITIZE:STRING=.", (build / "CMakeCache.txt").read_text()):
        pytest.skip("a build with sanitizers is not for packaging")
    tool("dpkg-shlibdeps")
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path)
    (made,) = tmp_path.glob("longtail_*.deb")
    return made


def serve_a_list(address, longtail):
    events = "user_id,item_id,behavior\nann,tea,purchase\nbob,pot,purchase\n"
    run(*longtail, "import", "events", "-", "--server", address, input=events)
    answer = json.loads(run(*longtail, "recommend", "cy", "--json", "--server", address))
    return {item["item_id"] for item in answer["items"]}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can install into a new system")
def test_the_package_installs_and_serves_on_a_plain_debian_12(package, tmp_path):
    root = tmp_path / "root"
    # The mounts stay in a namespace of their own.
    bootstrap = ["unshare", "--mount", tool("mmdebstrap"), "--variant=essential"]
    run(*bootstrap, f"--include={package}", "--hook-dir", LOCAL_PACKAGES, "bookworm", root)
    inside = [tool("chroot"), "--userspec=10001:10001", root]
    (root / "data").mkdir()
    os.chown(root / "data", 10001, -1)
    assert not list(root.glob("usr/bin/g*++*"))
    server = [*inside, "longtail-server", "--data-dir", "/data", "--listen", "127.0.0.1:0"]
    with running(*server, until="serving gRPC") as log:
        address = re.search(r"serving gRPC on (\S+),", log)[1]
        assert serve_a_list(address, [*inside, "longtail"]) == {"tea", "pot"}
    shutil.rmtree(root)


def test_the_package_serves_and_links_outside_the_checkout(package, tmp_path):
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libgrpc++", "librocksdb", "tzdata"))
    run("dpkg-deb", "-x", package, tmp_path / "unpacked")
    prefix = tmp_path / "unpacked" / "usr"

    protos = prefix / "share" / "longtail" / "proto"
    run("protoc", "-I", protos, "-o", tmp_path / "api", *protos.glob("longtail/v1/*.proto"))

    shop = tmp_path / "shop"
    shutil.copytree(Path(__file__).parent / "client_project", shop)
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    run("cmake", "-S", shop, "-B", shop / "build", "-G", "Ninja", *settings)
    run("cmake", "--build", shop / "build")
    (compiled,) = json.loads((shop / "build" / "compile_commands.json").read_text())
    assert " -W" not in compiled["command"]
    assert str(ROOT) not in compiled["command"]

    server = [prefix / "bin" / "longtail-server", "--data-dir", tmp_path / "data"]
    with running(*server, "--listen", "127.0.0.1:0", until="serving gRPC") as log:
        address = re.search(r"serving gRPC on (\S+),", log)[1]
        assert serve_a_list(address, [prefix / "bin" / "longtail"]) == {"tea", "pot"}
        assert set(run(shop / "build" / "shop", address, "cy").split()) == {"tea", "pot"}


def test_what_the_image_is_built_from_is_enough_for_cmake(tmp_path):
    for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        if (ROOT / name).is_dir():
            skipped = shutil.ignore_patterns("node_modules")
            shutil.copytree(ROOT / name, tmp_path / name, ignore=skipped)
        else:
            shutil.copy(ROOT / name, tmp_path)
    run("cmake", "--preset", "release", cwd=tmp_path)
    assert (tmp_path / "build" / "CPackConfig.cmake").exists()


def test_the_image_has_settings_and_a_health_check_that_work(server):
    recipe = (ROOT / "Dockerfile").read_text()
    assert_the_server_knows(recipe)
    program, *arguments = json.loads(re.search(r"HEALTHCHECK .* CMD (.+)", recipe)[1])
    settings = dict(re.findall(r"ENV (\w+)=(.+)", recipe))
    run(BIN / program, *arguments, env={**settings, "LONGTAIL_SERVER": server.address})


def compose(name, secrets, **options):
    command = [tool("docker-compose"), "-f", DEPLOY / name, "--env-file", os.devnull]
    return run(*command, "config", "--format", "json", env=secrets, **options)


@pytest.mark.parametrize("name", ["compose.yaml", "compose.cluster.yaml"])
def test_compose_publishes_only_on_loopback_and_mounts_files_that_exist(name):
    text = compose(name, SECRETS)
    assert_the_server_knows(text)
    services = json.loads(text)["services"].values()
    ports = [port for service in services for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    for service in services:
        for volume in service["volumes"]:
            assert volume["type"] == "volume" or Path(volume["source"]).is_file()


@pytest.mark.parametrize(
    ("name", "missing"),
    [("compose.yaml", "LONGTAIL_API_KEY"), *(("compose.cluster.yaml", key) for key in SECRETS)],
)
def test_compose_has_no_default_secret(name, missing):
    others = {key: value for key, value in SECRETS.items() if key != missing}
    assert missing in compose(name, others, fails=True)


def test_the_balancer_and_prometheus_know_each_replica_in_compose():
    services = json.loads(compose("compose.cluster.yaml", SECRETS))["services"]
    hosts = [service["hostname"] for service in services.values() if "build" in service]
    assert len(set(hosts)) == 3
    settings = services["balancer"]["environment"]
    scraped = (DEPLOY / "prometheus" / "prometheus.yml").read_text()
    for number, host in enumerate(hosts, 1):
        assert settings[f"REPLICA{number}_GRPC"] == f"{host}:50051"
        assert settings[f"REPLICA{number}_HTTP"] == f"{host}:8080"
        assert f"{host}:8080" in scraped
    check = [tool("haproxy"), "-c", "-dW", "-f", DEPLOY / "haproxy.cfg"]
    run(*check, env={**settings, "BALANCER_DNS": f"127.0.0.1:{free_ports(1)[0]}"})


def render(values, **options):
    return run(tool("helm"), "template", "shop", CHART, "--set", values, **options)


@pytest.mark.parametrize("values", [LEAST_VALUES, ALL_VALUES], ids=["one node", "replicas"])
def test_the_chart_lints_and_sets_only_what_the_server_knows(values):
    run(tool("helm"), "lint", "--strict", CHART, "--set", values)
    manifests = render(values)
    assert_the_server_knows(re.sub("#.*", "", manifests))
    read = set(re.findall(r"value: (/etc/longtail/\w+)/", manifests))
    assert read == set(re.findall(r"mountPath: (/etc/longtail/\w+)", manifests))
    assert ("PodDisruptionBudget" in manifests) == (values == ALL_VALUES)
    version = run(BIN / "longtail-server", "--version").strip()
    assert f'image: "registry.example/longtail:{version}"' in manifests


@pytest.mark.parametrize(
    ("values", "probe"),
    [
        (LEAST_VALUES, "httpGet: {path: /readyz, port: http, scheme: HTTP}"),
        (f"{LEAST_VALUES},tls.secret=a", "httpGet: {path: /readyz, port: http, scheme: HTTPS}"),
        (ALL_VALUES, "exec: {command: [longtail, health]}"),
    ],
    ids=["plain", "tls", "mutual tls"],
)
def test_the_chart_probes_in_a_way_that_the_server_accepts(values, probe):
    assert re.search(r"readinessProbe:\s+(.+)", render(values))[1] == probe


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("replicas=2", "needs kafka.brokers"),
        ("keys.secret=", "keys.secret must name"),
        ("image.repository=", "image.repository must say"),
        ("tls.mutual=true", "needs tls.secret"),
        ("tls.secretName=certificate", "secretName"),
    ],
)
def test_the_chart_refuses(mistake, message):
    assert message in render(f"{LEAST_VALUES},{mistake}", fails=True)


def dashboard_queries():
    panels = json.loads((DEPLOY / "grafana" / "dashboard.json").read_text())["panels"]
    return [target["expr"] for panel in panels for target in panel.get("targets", [])]


def test_prometheus_accepts_its_configuration_and_each_alert_passes_its_test(tmp_path):
    folder = shutil.copytree(DEPLOY / "prometheus", tmp_path / "prometheus")
    (folder / "metrics-key").write_text(SECRETS["LONGTAIL_METRICS_KEY"])
    run(tool("promtool"), "check", "config", folder / "prometheus.yml")
    run(tool("promtool"), "test", "rules", folder / "alerts_test.yml")
    alerts = re.findall(r"alert: (\w+)", (folder / "alerts.yml").read_text())
    tested = re.findall(r"alertname: (\w+)", (folder / "alerts_test.yml").read_text())
    assert set(alerts) == set(tested)


def test_the_dashboard_has_valid_queries(tmp_path):
    rules = [
        {"record": f"query{number}", "expr": query.replace("$__rate_interval", "1m")}
        for number, query in enumerate(dashboard_queries())
    ]
    file = tmp_path / "rules.yml"
    file.write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
    assert f"{len(rules)} rules found" in run(tool("promtool"), "check", "rules", file)


def test_the_server_has_every_metric_that_the_alerts_and_the_dashboard_use(server):
    server.feedback(event("ann", "tea"))
    server.recommend("bob")
    server.feedback(event("bob", "tea", "purchase"))  # Its answer follows the list's decision.
    served = set(re.findall(r"^longtail_\w+", get(server.http, "/metrics"), re.MULTILINE))
    for file in ("prometheus/alerts.yml", "grafana/dashboard.json"):
        used = set(re.findall(r"longtail_\w+", (DEPLOY / file).read_text()))
        assert used
        assert used - served == set()


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [str(one.getsockname()[1]) for one in sockets]


def test_a_trial_cluster_shares_an_event_and_leaves_nothing_behind():
    for name in ("java", "mvn", "haproxy"):
        tool(name)
    ports = free_ports(4)
    with running(DEPLOY / "cluster", "up", *ports, until="Ready") as printed:
        cli("feedback", "ann", "tea", "view", "--server", f"127.0.0.1:{ports[0]}")
        get(f"127.0.0.1:{ports[1]}", "/readyz")
        replicas = re.findall(r"(\d+):\d+", re.search("Replicas.*", printed)[0])
        assert len(replicas) == 3
        deadline = time.monotonic() + 60
        for port in replicas:
            while "tea" not in cli("recommend", "bob", "--server", f"127.0.0.1:{port}").stdout:
                assert time.monotonic() < deadline
    assert not Path(re.search(r"Logs +(.+)", printed)[1]).exists()
    for port in [*ports, *replicas]:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))


def test_a_trial_cluster_refuses_a_port_that_is_taken():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        error = run(DEPLOY / "cluster", "up", port, *free_ports(3), fails=True)
    assert f"port {port} is taken" in error
