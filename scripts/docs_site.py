"""MkDocs hooks: add the pages that live outside `docs/`, and write the API reference from the docstrings."""

from __future__ import annotations

import inspect
import posixpath
import re
from collections import defaultdict
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import sibyl_hf

ROOT = Path(__file__).resolve().parent.parent
OUTSIDE_PAGES = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "LICENSE": "licence.txt",
    "sibyl_hf/text/data/NOTICE": "notice.txt",
    "model_cards/toxicity.md": "toxicity-card.md",
    "metrics/weighted_top_k_accuracy/README.md": "metric.md",
}
"""Each file's place in the repository, and on the site."""
API_SECTIONS = {
    "data": "Data",
    "training": "Training",
    "evaluation": "Evaluation",
    "toxicity": "Toxicity",
    "transforms": "Transforms",
}
_RELATIVE_LINK = re.compile(r"(?<=\]\()(?!\w+:|#)[^)#\s]+")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for source, place in OUTSIDE_PAGES.items():
        files.append(File.generated(config, place, abs_src_path=str(ROOT / source)))
    files.append(File.generated(config, "api.md", content=api_reference()))
    return files


def on_page_markdown(markdown: str, page: Page, **_unused: object) -> str:
    """Links are written for the repository, so that they work there too. This points them at the site's pages."""
    place = page.file.src_uri
    sources = {site: source for source, site in OUTSIDE_PAGES.items()}
    folder = posixpath.dirname(sources.get(place, f"docs/{place}"))

    def on_site(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(folder, link[0]))
        return posixpath.relpath(
            OUTSIDE_PAGES.get(target, target.removeprefix("docs/")), posixpath.dirname(place) or "."
        )

    return _RELATIVE_LINK.sub(on_site, markdown)


def api_reference() -> str:
    """A page with each public class and function, grouped by the layer that it comes from."""
    paths_by_layer = defaultdict(list)
    for name in dir(sibyl_hf):
        member = getattr(sibyl_hf, name)
        if inspect.isclass(member) or inspect.isfunction(member):
            layer = member.__module__.split(".")[1]
            paths_by_layer[API_SECTIONS.get(layer, "Other")].append(f"{member.__module__}.{member.__name__}")
    parts = ["# API reference", "Every name here can be imported from `sibyl_hf`."]
    for title in [*API_SECTIONS.values(), "Other"]:
        if title in paths_by_layer:
            parts += [f"## {title}", *(f"::: {path}" for path in paths_by_layer[title])]
    return "\n\n".join(parts)
