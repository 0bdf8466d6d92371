"""Who the server answers. Foreign names are only ever header text, sent to the test's own server."""

import http.client
import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser.driver import PATIENCE

FOREIGN = [
    "rebound.invalid",
    "localhost.rebound.invalid",
    "audit.invalid.rebound.invalid:8501",
    "localhost:80@x",
]


@pytest.fixture(params=["server", "command_server"])
def either_server(request):
    return request.getfixturevalue(request.param)


def get(server, path="/", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


def websocket_opens(server, host, origin=None):
    with socket.create_connection(("127.0.0.1", server.port)) as own:
        try:
            with connect(f"ws://{host}/_stcore/stream", sock=own, origin=origin, open_timeout=PATIENCE):
                return True
        except InvalidStatus:
            return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_listens_on_loopback_only(either_server):
    tables = [path for name in ("tcp", "tcp6") if (path := Path("/proc/net", name)).exists()]
    sockets = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    port = f":{either_server.port:04X}"
    listening = [local for _, local, _, state, *_ in sockets if state == "0A" and local.endswith(port)]
    assert listening == [f"0100007F{port}"]


def test_foreign_hosts_are_refused(either_server):
    for path in ("/", "/results", "/_stcore/health", "/media/x.csv"):
        assert [get(either_server, path, Host=host).status for host in FOREIGN] == [403] * len(FOREIGN)
    assert not any(websocket_opens(either_server, host) for host in FOREIGN[:3])
    own = f"localhost:{either_server.port}"
    assert [get(either_server, Host=host).status for host in (own, own.upper(), "[::1]:8501")] == [200] * 3
    assert websocket_opens(either_server, own, f"http://{own}")


def test_pages_of_other_origins_are_refused_even_on_this_machine(server):
    own = f"localhost:{server.port}"
    for origin in ("http://rebound.invalid", "http://localhost:1", "null"):
        assert not websocket_opens(server, own, origin)
    assert server.watched("network") == []


def test_only_the_server_that_was_told_of_a_proxy_answers_to_its_name(server, command_server):
    for each, allowed in ((server, False), (command_server, True)):
        assert (get(each, Host="audit.invalid").status == 200) is allowed
        assert websocket_opens(each, "audit.invalid", "https://audit.invalid") is allowed


def test_an_upload_that_would_not_fit_in_memory_is_refused_before_it_is_received(server):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)) as connection:
        connection.request("PUT", "/_stcore/upload_file/a/b", headers={"Content-Length": str(10**13)})
        response = connection.getresponse()
        assert response.status == 413 and "needs about 30,000.0 GB of memory" in response.read().decode()
    assert server.answers()


def test_each_newcomer_gets_a_private_cookie_that_no_cache_keeps(server):
    first, second = get(server), get(server, **{"X-Forwarded-Proto": "https"})
    (key, *flags), (other, *proxied_flags) = (
        each.getheader("Set-Cookie").split("; ") for each in (first, second)
    )
    assert key != other and len(key.removeprefix("cohort_audit=")) == 43
    assert "HttpOnly" in flags and "Secure" not in flags and "Secure" in proxied_flags
    assert first.getheader("Cache-Control") == "no-store"
    assert "default-src 'self'" in first.getheader("Content-Security-Policy")
    assert get(server, Cookie=key).getheader("Set-Cookie") is None
    assert get(server, Cookie="cohort_audit=guessable").getheader("Set-Cookie")


def test_news_go_to_no_other_origin_and_to_nobody_without_a_visitor_s_token(server):
    address = f"ws://127.0.0.1:{server.port}/news?name=assessment"
    with connect(address, subprotocols=["0" * 64], proxy=None) as news:
        assert news.recv(PATIENCE) == '"forgotten"'
    with pytest.raises(InvalidStatus):
        connect(address, origin="http://localhost:1", proxy=None)
