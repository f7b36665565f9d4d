"""The description from which Google's API clients build themselves."""

from __future__ import annotations

from sibyl_hf.server.errors import Json

VERSION = "v1alpha1"
_METHODS = {
    "analyze": ("AnalyzeComment", "Scores a comment for the requested attributes."),
    "suggestscore": ("SuggestCommentScore", "Takes a moderator's decision on a comment."),
}
"""The stem of each method's message names, and what the method does."""
_COMMON_PARAMETERS = {"key": "string", "fields": "string", "quotaUser": "string", "prettyPrint": "boolean"}
"""A client refuses a parameter that is not listed. The server reads `key` alone."""


def discovery_document(root_url: str) -> Json:
    """What `googleapiclient.discovery.build` reads to offer `comments().analyze` and `comments().suggestscore`."""
    schemas = [stem + kind for stem, _ in _METHODS.values() for kind in ("Request", "Response")]
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"commentanalyzer:{VERSION}",
        "name": "commentanalyzer",
        "version": VERSION,
        "protocol": "rest",
        "rootUrl": root_url,
        "baseUrl": root_url,
        "servicePath": "",
        "parameters": {name: {"type": kind, "location": "query"} for name, kind in _COMMON_PARAMETERS.items()},
        "schemas": {name: {"id": name, "type": "object", "properties": {}} for name in schemas},
        "resources": {"comments": {"methods": {name: _method(name) for name in _METHODS}}},
    }


def _method(name: str) -> Json:
    stem, description = _METHODS[name]
    return {
        "id": f"commentanalyzer.comments.{name}",
        "path": f"{VERSION}/comments:{name}",
        "httpMethod": "POST",
        "description": description,
        "parameters": {},
        "parameterOrder": [],
        "request": {"$ref": f"{stem}Request"},
        "response": {"$ref": f"{stem}Response"},
    }
