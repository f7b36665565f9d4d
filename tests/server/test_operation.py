"""What an operator relies on: limits, fairness over HTTP, CORS, metrics and privacy."""

import json
import logging
import socket
import time
from contextlib import suppress

import pytest
from prometheus_client.parser import text_string_to_metric_families
from server_helpers import (
    ANALYZE,
    GERMAN,
    KEY,
    MODERATIONS,
    SUGGEST,
    SteppedScorer,
    by_keywords,
    connect,
    error_type,
    head,
    long_comment,
    request,
    send,
    summary,
    wait_until,
)

from sibyl_hf.server import connections, incoming


def metric(server, name, **labels):
    families = text_string_to_metric_families(server.get("/metrics").text)
    return sum(s.value for family in families for s in family.samples if (s.name, s.labels) == (name, labels))


def is_closed(connection):
    with suppress(ConnectionError):
        while connection.recv(65536):
            pass
    return True  # A connection that stays open raises TimeoutError.


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.3)
    monkeypatch.setattr(incoming, "BODY_SECONDS", 0.3)


def test_the_key_is_taken_from_wherever_clients_put_it(server):
    def status(path=ANALYZE, **headers):
        return server.post(path, json=request("Hi"), params={"key": "wröng"}, headers=headers).status_code

    assert status(authorization=f"Bearer {KEY}") == status(**{"x-goog-api-key": KEY}) == 200
    assert status() == status(SUGGEST) == status(authorization=f"Basic {KEY}") == 400
    assert server.get("/metrics", params={"key": ""}).status_code == 400
    assert server.get("/health", params={"key": ""}).json() == {"status": "ok"}


def test_a_wrong_path_or_method_gets_the_protocols_error(server):
    assert error_type(server.post("/comments:analyze")) == error_type(server.post(f"{ANALYZE}/")) == "NOT_FOUND"
    assert error_type(server.get(ANALYZE)) == "METHOD_NOT_ALLOWED"
    assert server.post("/v1/chat/completions").json()["error"]["code"] == "not_found"


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    with connect(server) as connection:
        connection.sendall(head(999_999_999))
        assert b" 413 " in connection.recv(1000)
    assert server.post(ANALYZE, content=iter([b" " * (256 * 1024 + 1)])).status_code == 413


def test_work_is_dropped_when_its_client_leaves(start):
    scorer = SteppedScorer()
    server = start(scorer)
    scorer.hold()
    with send(server, request(long_comment("garden"))), send(server, request(long_comment("car"))):
        wait_until(lambda: scorer.batches and server.scheduler.waiting == 2)
    wait_until(lambda: server.scheduler.waiting == 0)
    scorer.release()
    assert summary(server.post(ANALYZE, json=request("You moron."))) == 0.9
    assert scorer.batches[1:] == [["You moron."]]
    assert metric(server, "sibyl_requests_total", route="analyze", outcome="abandoned") == 2


def test_both_protocols_share_a_queue_and_overload_gets_429(start):
    scorer = SteppedScorer()
    server = start(scorer, queue=3)
    scorer.hold()
    waiting = [send(server, request("Hi")) for _ in range(3)]
    wait_until(lambda: metric(server, "sibyl_waiting_requests") == 3)
    perspective = server.post(ANALYZE, json=request("A longer comment."))
    openai = server.post(MODERATIONS, json={"input": "A longer comment."})
    scorer.release()
    assert {(response.status_code, response.headers["retry-after"]) for response in (perspective, openai)} == {
        (429, "1")
    }
    assert perspective.json()["error"]["status"] == "RESOURCE_EXHAUSTED"
    for connection in waiting:
        with connection:
            assert b" 200 " in connection.recv(1000)


def test_idle_and_half_sent_connections_are_closed(impatient, start):
    server = start()
    answered = head(2) + b"{}"
    unread_body = head(100, "/nowhere") + b"{"
    opened = {}
    for sent in (b"", b"POST /v1alpha1/comm", head(100) + b"{", answered, answered + b"POST /v1", unread_body):
        opened[sent] = connect(server)
        opened[sent].sendall(sent)
    assert b" 408 " in opened[head(100) + b"{"].recv(1000)
    for connection in opened.values():
        with connection:
            assert is_closed(connection)


def test_trickling_headers_does_not_keep_a_connection_open(impatient, start):
    with connect(start()) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"POST /health HTTP/1.1\r\nX-Slow: ")
        for _ in range(200):
            connection.sendall(b"a")
            time.sleep(0.05)


def test_a_client_that_never_reads_is_cut_off(impatient, start):
    server = start()
    with socket.socket() as connection, pytest.raises(ConnectionError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        connection.settimeout(10)
        connection.connect(("127.0.0.1", server.base_url.port))
        body = json.dumps(request("Hi", clientToken="echo" * 50_000)).encode()
        for _ in range(1000):
            connection.sendall(head(len(body)) + body)


def test_a_slow_answer_is_not_taken_for_an_idle_connection(impatient, start):
    scorer = SteppedScorer()
    server = start(scorer)
    scorer.hold()
    with send(server, request("Hi")) as connection:
        time.sleep(0.8)
        scorer.release()
        assert b" 200 " in connection.recv(1000)


def test_only_pages_of_listed_origins_can_read_answers(start, server, browser):
    """Another server's /health stands in for a forum's page."""
    page = browser.new_page()
    page.goto(f"{server.url}/health")
    call = """([url, key, input]) => fetch(url, {
        method: "POST",
        headers: {"content-type": "application/json", authorization: `Bearer ${key}`},
        body: JSON.stringify({input}),
    }).then(response => response.status, () => "blocked")"""
    listed = start(origins=[server.url]).url + MODERATIONS
    assert page.evaluate(call, [listed, KEY, "Thanks."]) == 200
    assert page.evaluate(call, [listed, KEY, GERMAN]) == 400
    for other in (start(), start(origins=["https://forum.example"])):
        assert page.evaluate(call, [other.url + MODERATIONS, KEY, "Thanks."]) == "blocked"


def test_metrics_count_requests_and_verdicts(start):
    server = start()
    for text in ("You moron.", "Thanks.", GERMAN):
        server.post(ANALYZE, json=request(text))
    server.post(MODERATIONS, json={"input": ["You moron.", "A moron."]})
    labels = ("toxic", "non-toxic", "unknown")
    assert [metric(server, "sibyl_comments_total", label=label) for label in labels] == [3, 1, 1]
    assert metric(server, "sibyl_requests_total", route="analyze", outcome="ok") == 2
    assert metric(server, "sibyl_request_seconds_count", route="moderations") == 1


def test_no_comment_or_key_reaches_a_log_a_metric_or_an_error(start, caplog, capfd):
    comment = "My zebra is private."

    def fragile(texts):
        if comment in texts:
            raise RuntimeError(f"Cannot score {texts}")
        return by_keywords(texts)

    caplog.set_level(logging.DEBUG, "sibyl_hf")
    server = start(fragile)
    bodies = [
        request(comment) | {"input": comment},
        request(comment * 2000) | {"input": [{"type": comment}]},
        request([comment]) | {"input": {comment: comment}},
        request("Hi", requestedAttributes={comment: {}}),
        request("Hi", requestedAttributes={comment: comment}),
        request(GERMAN + comment, languages=[comment]),
        request("12345", languages=[f"de-{comment}"]),
        comment,
    ]
    responses = [server.post(path, json=body) for path in (ANALYZE, SUGGEST, MODERATIONS) for body in bodies]
    responses += [server.post(ANALYZE, content=comment), server.post(f"/{comment}")]
    responses.append(server.post(ANALYZE, params={"key": f"{KEY}-but-wrong"}))
    assert {response.status_code for response in responses} == {400, 404, 500}
    with connect(server) as connection:
        connection.sendall(f"POST /?key={KEY} {comment}\r\n\r\n".encode())
        malformed = connection.recv(1000).decode()
    seen = [*capfd.readouterr(), caplog.text, malformed, server.get("/metrics").text]
    seen += [f"{response.headers} {response.text}" for response in responses]
    assert not [text for text in seen if "zebra" in text or KEY in text]
    assert "RuntimeError" in caplog.text
