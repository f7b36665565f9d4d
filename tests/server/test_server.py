import asyncio
import socket
import threading
import time

import httpx
import pytest
import uvicorn
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError
from helpers import SIBYL, free_port, serving

from sibyl_hf import PerspectiveScorer, ToxicityDetector
from sibyl_hf.cli.main import main
from sibyl_hf.server.app import create_app
from sibyl_hf.server.protocol import ATTRIBUTES

KEY = "a-secret-key"
ANALYZE = "/v1alpha1/comments:analyze"


def request(text, **fields):
    return {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}} | fields


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    port, log = free_port(), tmp_path_factory.mktemp("serve") / "log"
    url = f"http://127.0.0.1:{port}"
    with serving([*SIBYL, "serve", "--port", str(port)], f"{url}/health", log, SIBYL_API_KEY=KEY):
        yield httpx.Client(base_url=url, params={"key": KEY}, timeout=60, trust_env=False)
    assert KEY not in log.read_text() and "moron" not in log.read_text()


def test_googles_client_works_unmodified(server):
    discovery = f"{str(server.base_url).rstrip('/')}/$discovery/rest?version=v1alpha1"
    client = build(
        "commentanalyzer", "v1alpha1", developerKey=KEY, discoveryServiceUrl=discovery, static_discovery=False
    )
    body = request("You moron.", requestedAttributes=dict.fromkeys(ATTRIBUTES, {}), clientToken="t", doNotStore=True)
    answer = client.comments().analyze(body=body).execute()
    assert answer["attributeScores"].keys() == ATTRIBUTES.keys() and answer["clientToken"] == "t"
    assert answer["attributeScores"]["INSULT"]["summaryScore"]["value"] > 0.5
    with pytest.raises(HttpError, match="non-empty"):
        client.comments().analyze(body=request("")).execute()


def test_our_own_scorer_can_use_it(server):
    scorer = PerspectiveScorer(KEY, str(server.base_url), queries_per_second=100)
    assert [r["label"] for r in ToxicityDetector(scorer)(["You moron.", "Thanks."])] == ["toxic", "non-toxic"]


def test_spans_are_sentences_in_utf16(server):
    answer = server.post(ANALYZE, json=request("Nice 😀 photo. You are a moron.", spanAnnotations=True)).json()
    spans = answer["attributeScores"]["TOXICITY"]["spanScores"]
    assert [(span["begin"], span["end"], span["score"]["value"] > 0.5) for span in spans] == [
        (0, 14, False),
        (15, 31, True),
    ]


def test_thresholds_and_languages(server):
    below = request("Nice photo", requestedAttributes={"TOXICITY": {"scoreThreshold": 0.9}})
    assert "attributeScores" not in server.post(ANALYZE, json=below).json()
    assert "TOXICITY" in server.post(ANALYZE, json=request("sooo gud lol", languages=["en"])).json()["attributeScores"]
    dropping = request("Hi", requestedAttributes={"SPAM": {}, "THREAT": {}}, dropUnsupportedAttributes=True)
    assert list(server.post(ANALYZE, json=dropping).json()["attributeScores"]) == ["THREAT"]


@pytest.mark.parametrize(
    "body",
    [
        request("é" * 10_241),
        request("a", languages=["xx"]),
        request("a", requestedAttributes={}),
        request("a", requestedAttributes={"SPAM": {}}),
        request("a", requestedAttributes={"TOXICITY": {"scoreType": "RAW"}}),
        request("a", comment={"text": "a", "type": "HTML"}),
        request(7),
        [],
    ],
)
def test_bad_requests_get_perspectives_error(server, body):
    response = server.post(ANALYZE, json=body)
    assert response.status_code == response.json()["error"]["code"] == 400
    assert response.json()["error"]["status"] == "INVALID_ARGUMENT"


def test_a_wrong_key_is_refused(server):
    response = server.post(ANALYZE, json=request("a"), params={"key": "wröng"})
    assert response.status_code == 400 and "key" in response.text and "wröng" not in response.text


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.base_url.port), timeout=10) as connection:
        connection.sendall(
            f"POST {ANALYZE}?key={KEY} HTTP/1.1\r\nHost: x\r\nContent-Length: 999999999\r\n\r\n".encode()
        )
        assert b" 413 " in connection.recv(1000)


def test_listening_beyond_loopback_needs_a_key(monkeypatch, capsys):
    monkeypatch.delenv("SIBYL_API_KEY", raising=False)
    assert main(["serve", "--host", "0.0.0.0"]) == 2
    assert "key" in capsys.readouterr().err


def test_concurrent_requests_share_batches_and_overload_gets_429():
    sizes, gate = [], threading.Event()

    def score(texts):
        if texts != ["Ready."]:
            gate.wait(30)
            sizes.append(len(texts))
        return [float(text) if text != "Ready." else 0.0 for text in texts]

    port = free_port()
    app = create_app(ToxicityDetector(score), queue_size=16)
    running = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=port, log_level="error"))
    threading.Thread(target=running.run, daemon=True).start()
    while not running.started:
        time.sleep(0.05)

    async def load():
        async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
            tasks = [asyncio.create_task(client.post(ANALYZE, json=request(str(n / 100)))) for n in range(60)]
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            gate.set()
            return await asyncio.gather(*tasks)

    responses = asyncio.run(load())
    running.should_exit = True
    assert {response.status_code for response in responses} == {200, 429} and max(sizes) >= 16
    for number, response in enumerate(responses):
        if response.status_code == 200:
            assert response.json()["attributeScores"]["TOXICITY"]["summaryScore"]["value"] == number / 100
