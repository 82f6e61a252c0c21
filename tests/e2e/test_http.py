import http.client
import json
from contextlib import closing

import pytest

from tests.harness import event


def post(server, path, body, **headers):
    with closing(http.client.HTTPConnection(server.http)) as connection:
        connection.request("POST", path, body, {"Content-Type": "application/json", **headers})
        response = connection.getresponse()
        return response.status, json.load(response)


def test_calls_work_in_json(server):
    assert post(server, "/v1/upsert-items", '{"items": [{"itemId": "pot"}]}')[1]["accepted"] == 1
    assert post(server, "/v1/feedback", json.dumps({"events": [event("a", "tea")]}))[0] == 200
    _, answer = post(server, "/v1/recommend", '{"user_id": "b", "policy": "greedy"}')
    assert [item["item_id"] for item in answer["items"]] == ["tea", "pot"]
    assert post(server, "/readyz", "")[0] == 200


@pytest.mark.parametrize(
    ("path", "body", "headers", "status"),
    [
        ("/v1/recommend", '{"count": -1}', {}, 400),
        ("/v1/recommend", '{"cuont": 1}', {}, 400),
        ("/v1/nothing", "{}", {}, 404),
        ("/v1/recommend", "{}", {"Content-Type": "text/plain"}, 415),
        ("/v1/recommend", "{}", {"Origin": "http://shop.example"}, 403),
        ("/v1/recommend", "{}", {"Host": "127.0.0.1.shop.example"}, 403),
        ("/v1/recommend", "", {"Content-Length": "99999999"}, 413),
    ],
)
def test_refusals(server, path, body, headers, status):
    got, answer = post(server, path, body, **headers)
    assert got == status
    assert answer["error"]
