import json
import logging
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sibyl_hf import PerspectiveScorer, ToxicityDetector
from sibyl_hf.toxicity.scorers import ScorerError

KEY = "a-secret-key"


@pytest.fixture
def service():
    """A loopback service that fails as a comment's text tells it to."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            text = request["comment"]["text"]
            calls.append((text, time.monotonic(), request["doNotStore"], self.headers["x-goog-api-key"]))
            first_try = [call[0] for call in calls].count(text) == 1
            status = {"down": 503, "refused": 400, "busy": 429 if first_try else 200}.get(text, 200)
            scores = {"attributeScores": {"TOXICITY": {"summaryScore": {"value": 0.25}}}} if text != "hollow" else {}
            self.send_response(status)
            if text == "busy":
                self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(json.dumps(scores if status == 200 else {"error": {"message": f"{KEY} {text}"}}).encode())

        def log_message(self, *args):
            """Keep the test's output quiet."""

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    scorer = PerspectiveScorer(KEY, f"http://127.0.0.1:{server.server_port}", queries_per_second=50)
    yield ToxicityDetector(scorer, method="base"), calls
    server.shutdown()


def test_it_keeps_to_the_quota_and_retries_a_busy_service(service):
    detector, calls = service
    assert [result["toxicity"] for result in detector(["one", "busy", "three"])] == [0.25] * 3
    assert [call[0] for call in calls] == ["one", "busy", "busy", "three"]
    assert all(later[1] - earlier[1] >= 0.02 for earlier, later in zip(calls, calls[1:], strict=False))
    assert calls[2][1] - calls[1][1] >= 1
    assert {call[2:] for call in calls} == {(True, KEY)}


@pytest.mark.parametrize(("text", "tries"), [("down", 4), ("refused", 1), ("hollow", 1)])
def test_a_failure_ends_in_an_error_without_the_key_or_the_text(service, caplog, text, tries):
    detector, calls = service
    with caplog.at_level(logging.DEBUG), pytest.raises(ScorerError) as raised:
        detector(["one", text, "three"])
    assert [call[0] for call in calls] == ["one", *[text] * tries]
    assert KEY not in f"{raised.value} {caplog.text}" and text not in str(raised.value)


@pytest.mark.parametrize("url", [None, "127.0.0.1:8000"])
def test_it_needs_a_servers_url(url):
    with pytest.raises(ValueError, match="url="):
        PerspectiveScorer(KEY, url)
