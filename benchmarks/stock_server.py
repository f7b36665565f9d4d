"""The baseline of benchmarks/server.py: toxic-bert's stock pipeline behind a plain FastAPI route."""

from __future__ import annotations

import socket

import transformers
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel


class Comment(BaseModel):
    text: str


class Request(BaseModel):
    comment: Comment


def main() -> None:
    # Without truncation, the pipeline crashes past 512 tokens.
    classify = transformers.pipeline("text-classification", "unitary/toxic-bert", truncation=True, top_k=None)
    classify("Ready.")
    app = FastAPI()

    @app.post("/v1alpha1/comments:analyze")
    def analyze(request: Request) -> dict[str, float]:
        return {entry["label"]: entry["score"] for entry in classify(request.comment.text)[0]}

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(f"Listening on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    main()
