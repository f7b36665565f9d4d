"""Scorers and requests for the server's tests."""

import json
import socket
import threading
import time

KEY = "a-secret-key"
ANALYZE = "/v1alpha1/comments:analyze"
SUGGEST = "/v1alpha1/comments:suggestscore"
MODERATIONS = "/v1/moderations"
GERMAN = "Vielen Dank für die schnelle Hilfe, das hat mir wirklich sehr geholfen."
RUSSIAN_INSULT = "Ты полный идиот, и все это знают."
INSULT_IN_GERMAN = f"{GERMAN} Ich habe den ganzen Beitrag zweimal gelesen. You are a stupid moron."
_KEYWORDS = {"insult": "moron", "threat": "strangle", "identity_hate": "martians", "obscene": "damn"}


def by_keywords(texts):
    """toxic-bert's six labels, each from one word."""
    results = []
    for text in texts:
        scores = {label: 0.9 if word in text.lower() else 0.01 for label, word in _KEYWORDS.items()}
        results.append({"toxic": max(scores.values()), "severe_toxic": 0.02, **scores})
    return results


class SteppedScorer:
    """Records each batch. Once `hold` is called, a batch ends only when the test lets it."""

    def __init__(self):
        self.batches = []
        self._held = False
        self._permits = threading.Semaphore(0)

    def __call__(self, texts):
        self.batches.append(texts)
        if self._held:
            assert self._permits.acquire(timeout=20)
        return by_keywords(texts)

    def hold(self):
        self.batches.clear()
        self._held = True

    def step(self):
        self._permits.release()

    def release(self):
        self._held = False
        self.step()


def long_comment(topic):
    """Nearly 20 KB, in which no window repeats."""
    return " ".join(f"This is sentence {number} about the {topic}." for number in range(480))


def request(text, **fields):
    return {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}} | fields


def summary(response, attribute="TOXICITY"):
    return response.json()["attributeScores"][attribute]["summaryScore"]["value"]


def error_type(response):
    return response.json()["error"]["details"][0]["errorType"]


def connect(server):
    return socket.create_connection(("127.0.0.1", server.base_url.port), timeout=10)


def head(length, path=ANALYZE):
    return f"POST {path}?key={KEY} HTTP/1.1\r\nHost: x\r\nContent-Length: {length}\r\n\r\n".encode()


def send(server, body):
    """Send a request, and return the connection without waiting for the answer."""
    connection = connect(server)
    encoded = json.dumps(body).encode()
    connection.sendall(head(len(encoded)) + encoded)
    return connection


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
