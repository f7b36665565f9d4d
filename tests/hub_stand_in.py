"""As much of the Hugging Face Hub as publishing and `evaluate.load` use, on the loopback interface."""

import base64
import json
import re
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

from huggingface_hub import RepoCard

TOKEN = "hf_stand_in"
PLAN_MESSAGE = "Gradio Spaces on cpu-basic need a subscription."
BINARY_SUFFIXES = (".safetensors", ".gz")
"""The Hub takes these through Git LFS, and not inside the commit."""
REPO = r"([\w-]+/[\w-]+)"


@dataclass
class Repo:
    kind: str
    sdk: str | None
    files: dict[str, bytes] = field(default_factory=dict)


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.is_free_account = False
        self.repos = {}
        self.large_files = {}


class Handler(BaseHTTPRequestHandler):
    def create(self):
        asked = json.loads(self.body)
        name = f"{asked['organization']}/{asked['name']}"
        kind = asked.get("type", "model")
        address = {"url": f"{self.server.url}/{'spaces/' if kind == 'space' else ''}{name}"}
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"error": "Invalid username or password."}
        if asked.get("sdk") == "gradio" and self.server.is_free_account:
            return 402, {"error": PLAN_MESSAGE}
        if name in self.server.repos:
            return 409, {"error": "You already created this repo", **address}
        self.server.repos[name] = Repo(kind, asked.get("sdk"))
        return 200, address

    def validate(self):
        RepoCard(json.loads(self.body)["content"])
        return 200, {}

    def info(self, name):
        if name not in self.server.repos:
            return 404, {"error": "Repository not found"}
        return 200, {"id": name, "sdk": self.server.repos[name].sdk}

    def tree(self, name):
        files = self.server.repos[name].files
        return 200, [{"type": "file", "path": path, "size": len(data), "oid": "0"} for path, data in files.items()]

    def preupload(self):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith(BINARY_SUFFIXES) else "regular" for path in paths}
        return 200, {"files": [{"path": path, "uploadMode": modes[path], "shouldIgnore": False} for path in paths]}

    def plan_large_files(self):
        files = json.loads(self.body)["objects"]
        for file in files:
            file["actions"] = {"upload": {"href": f"{self.server.url}/large/{file['oid']}"}}
        return 200, {"objects": files}

    def take_large_file(self, digest):
        self.server.large_files[digest] = self.body
        return 200, {}

    def commit(self, name):
        files = self.server.repos[name].files
        for line in map(json.loads, self.body.splitlines()):
            value = line["value"]
            if line["key"] == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                files[value["path"]] = self.server.large_files[value["oid"]]
            elif line["key"] == "deletedFile":
                del files[value["path"]]
        return 200, {"commitUrl": f"{self.server.url}/{name}/commit/{'0' * 40}", "commitOid": "0" * 40}

    def download(self, name, path):
        return 200, self.server.repos[name].files[path]

    routes = {
        "/api/repos/create": create,
        "/api/validate-yaml": validate,
        rf"/api/\w+/{REPO}": info,
        rf"/api/\w+/{REPO}/tree/main": tree,
        r"/api/.+/preupload/main": preupload,
        r"/.+\.git/info/lfs/objects/batch": plan_large_files,
        r"/large/(\w+)": take_large_file,
        rf"/api/\w+/{REPO}/commit/main": commit,
        rf"/spaces/{REPO}/resolve/main/(.+)": download,
    }

    def answer(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        status, reply = 404, {"error": f"Nothing at {self.path}"}
        for pattern, route in self.routes.items():
            match = re.fullmatch(pattern, unquote(urlsplit(self.path).path))
            if match:
                status, reply = route(self, *match.groups())
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


@contextmanager
def running_hub():
    with Hub() as hub:
        Thread(target=hub.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        yield hub
        hub.shutdown()
