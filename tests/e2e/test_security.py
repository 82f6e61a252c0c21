import http.client
import json
import os
import ssl
import subprocess
from contextlib import closing

import grpc
import pytest

from tests.harness import BIN, Caller, RefusedError, Server, certificates, cli, event

ROOT_KEY = "the-key-with-every-right"
KEYS = """
[[keys]]
key = "the-key-of-the-web-site"
scopes = ["recommend", "feedback"]
tenants = ["shop"]

[[keys]]
key = "the-key-of-the-shop-admin"
scopes = ["admin"]
tenants = ["shop"]

[[keys]]
key = "the-key-of-prometheus"
scopes = ["metrics"]
"""
STATUSES = {"OK": 200, "UNAUTHENTICATED": 401, "PERMISSION_DENIED": 403}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locked")
    (folder / "keys.toml").write_text(KEYS)
    flags = ["--api-keys-file", folder / "keys.toml", "--log-level", "debug"]
    with Server(folder, *flags, key=ROOT_KEY) as server:
        for tenant in ("shop", "news"):
            server.feedback(event("ann", "tea"), tenant=tenant)
        yield server
        assert "the-key" not in server.log.read_text()


def outcome(server, key, method, **fields):
    """The name of a call's status, which must be the same over gRPC and HTTP."""
    caller = Caller(server.address, key)
    try:
        caller.call(method, **fields)
        code = "OK"
    except grpc.RpcError as error:
        code = error.code().name
    caller.channel.close()
    headers = {"Content-Type": "application/json"} | dict(caller.metadata)
    with closing(http.client.HTTPConnection(server.http)) as connection:
        connection.request("POST", f"/v1/{method}", json.dumps(fields), headers)
        assert connection.getresponse().status == STATUSES[code]
    return code


@pytest.mark.parametrize(
    ("key", "method", "tenant", "code"),
    [
        ("the-key-of-the-web-site", "Recommend", "shop", "OK"),
        ("the-key-of-the-web-site", "Feedback", "shop", "OK"),
        ("the-key-of-the-web-site", "Recommend", "news", "PERMISSION_DENIED"),
        ("the-key-of-the-web-site", "Recommend", "", "PERMISSION_DENIED"),
        ("the-key-of-the-web-sit", "Recommend", "shop", "UNAUTHENTICATED"),
        ("the-key-of-the-shop-admin", "ExportEvents", "shop", "OK"),
        ("the-key-of-the-shop-admin", "Recommend", "shop", "OK"),
        ("the-key-of-prometheus", "Recommend", "shop", "PERMISSION_DENIED"),
    ],
)
def test_a_key_has_its_scopes_and_tenants(locked, key, method, tenant, code):
    assert outcome(locked, key, method, tenant=tenant) == code


def test_no_call_is_left_open(locked):
    for method in locked.methods.keys() - {"Backup", "ListTenants"}:
        assert outcome(locked, None, method) == "UNAUTHENTICATED"
        denied = outcome(locked, "the-key-of-the-shop-admin", method, tenant="news")
        assert denied == "PERMISSION_DENIED"
        if method not in ("Recommend", "Feedback"):
            assert outcome(locked, "the-key-of-the-web-site", method, tenant="shop") == denied


def test_a_tenants_key_sees_nothing_of_other_tenants(locked, tmp_path):
    options = ["--server", locked.address, "--api-key", "the-key-of-the-shop-admin"]
    assert cli("tenant", "list", *options).stdout.split() == ["shop"]
    assert "not tied to tenants" in cli("backup", tmp_path / "all", *options, status=1).stderr
    assert "key is needed" in cli("backup", tmp_path / "all", *options[:2], status=1).stderr
    statuses = {
        key: locked.get("/metrics", key)[0]
        for key in ("the-key-of-prometheus", "the-key-of-the-shop-admin", "wrong")
    }
    assert list(statuses.values()) == [200, 403, 401]


def test_probes_and_the_dashboards_files_need_no_key(locked):
    assert [locked.get(path, "wrong")[0] for path in ("/healthz", "/readyz", "/")] == [200] * 3
    assert cli("health", "--server", locked.address).stdout == "ready\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[keys]]\nkey = "short"\nscopes = ["admin"]', "16 or more"),
        ('[[keys]]\nkey = "a-secret-of-some-length"', "scopes must be a list"),
        ('[[keys]]\nkey = "a-secret-of-some-length"\nscopes = ["root"]', "not root"),
        (
            '[[keys]]\nkey = "a-secret-of-some-length"\nscopes = ["admin"]\ntenant = "a"',
            "not tenant",
        ),
        ('[[keys]]\nkey = "a-secret-of-some-length"\nscopes = ["admin"]\ntenants = []', "tenants"),
        ("[[keys]]\nkey = a-secret-of-some-length", "not TOML at line 2"),
        ("# no keys yet", r"must hold \[\[keys\]\]"),
    ],
)
def test_a_faulty_key_file_is_refused_without_quoting_a_key(tmp_path, text, cause):
    (tmp_path / "keys.toml").write_text(text)
    with pytest.raises(RefusedError, match=cause) as refusal:
        Server(tmp_path, "--api-keys-file", tmp_path / "keys.toml")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("flags", "variables", "cause"),
    [
        (["--listen", "0.0.0.0:0"], {}, "--allow-unauthenticated"),
        (["--listen", "127.0.0.1:0", "--http", "[::]:0"], {"LONGTAIL_API_KEY": ""}, "no API keys"),
        (["--listen", "127.0.0.1:0"], {"LONGTAIL_APIKEY": ROOT_KEY}, "LONGTAIL_APIKEY"),
        (["--listen", "127.0.0.1:0", "--tls-client-ca", "ca.pem"], {}, "--tls-cert"),
    ],
)
def test_an_unsafe_start_is_refused(tmp_path, flags, variables, cause):
    command = [BIN / "longtail-server", "--data-dir", tmp_path / "data", *flags]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode != 0
    assert cause in done.stderr
    assert not (tmp_path / "data").exists()


def test_the_data_directory_is_private(shop):
    shop.restart()
    data = shop.directory / "data"
    assert {path.stat().st_mode & 0o077 for path in [data, *data.rglob("*")]} == {0}


def get_securely(server, ca, own=None):
    context = ssl.create_default_context(cafile=ca)
    if own:
        context.load_cert_chain(own.cert, own.key)
    with closing(http.client.HTTPSConnection(server.http, context=context)) as connection:
        connection.request("POST", "/v1/recommend", "{}", {"Content-Type": "application/json"})
        return connection.getresponse().status


def test_mutual_tls_admits_only_its_authoritys_callers_on_both_ports(tmp_path):
    ours, theirs = certificates(tmp_path / "ours"), certificates(tmp_path / "theirs")
    with Server(tmp_path, tls=ours) as server:
        assert server.cli_json("stats")["events"] == 0
        assert get_securely(server, ours.ca, ours) == 200
        trust = ["--tls-ca", ours.ca]
        for options in ([], trust, [*trust, "--tls-cert", theirs.cert, "--tls-key", theirs.key]):
            cli("health", "--server", server.address, *options, status=1)
        for own in (None, theirs):
            with pytest.raises((ssl.SSLError, ConnectionError)):
                get_securely(server, ours.ca, own)
        with pytest.raises((http.client.HTTPException, ConnectionError)):
            server.get("/healthz")


def test_plain_tls_needs_only_trust_and_a_key_that_fits(tmp_path):
    ours, theirs = certificates(tmp_path / "ours"), certificates(tmp_path / "theirs")
    with Server(tmp_path, tls=ours, mutual=False) as server:
        assert get_securely(server, ours.ca) == 200
        cli("health", "--server", server.address, "--tls-ca", ours.ca)
        cli("health", "--server", server.address, "--tls-ca", theirs.ca, status=1)
    with pytest.raises(RefusedError, match="--tls-key .* cannot be used"):
        Server(tmp_path, "--tls-cert", ours.cert, "--tls-key", theirs.key)
