"""Stage the Space, the metric or the toxicity model as a self-contained folder, and upload it to the Hugging Face Hub.

python scripts/publish.py space build/space
python scripts/publish.py metric build/metric --repo NAME/weighted_top_k_accuracy
python scripts/publish.py model build/model --repo NAME/sibyl-toxicity
"""

from __future__ import annotations

import argparse
import shutil
import tomllib
from collections.abc import Iterable
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import HfApi, RepoUrl, SpaceCard
from huggingface_hub.errors import HfHubHTTPError
from markdown_it import MarkdownIt
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parent.parent
METRIC = "weighted_top_k_accuracy"
APPS = {"space": ROOT / "spaces", "metric": ROOT / "metrics" / METRIC}
TARGETS = (*APPS, "model")
_METRIC_NEEDS = ("evaluate", "numpy", "wrapt")
_LITTER = ("__pycache__", ".*", "*.lock")
_NEEDS_PAID_PLAN = """The Hub did not create {repo}, because a new Gradio Space on its basic CPU needs a paid plan.
The free hardware, ZeroGPU, runs only apps that use a GPU, and this one does not.
Publish under an account or an organisation with a paid plan, or name a Gradio Space that you already have.
`make space` runs the same page on your own machine. The Hub said: {reason}"""
_STATIC_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>
body {{ font: 1rem/1.5 system-ui, sans-serif; max-width: 46rem; margin: auto; padding: 1rem; }}
pre {{ overflow-x: auto; }}
td, th {{ text-align: left; padding: .2rem 1rem .2rem 0; }}
</style>
{body}</html>
"""


def stage(target: str, folder: Path) -> None:
    """Put everything that a target's repository holds into a new or empty folder."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SystemExit(f"{folder} is not an empty folder. Name a new one.")
    if target == "model":
        from sibyl_hf.toxicity.publishing import stage_model

        stage_model(folder, ROOT / "model_cards" / "toxicity.md")
    else:
        _stage_app(target, folder)


def _stage_app(target: str, folder: Path) -> None:
    """Copy the app, with the package beside it: a Space can install only what is on PyPI."""
    is_space = target == "space"
    left_out = _LITTER if is_space else (*_LITTER, "weights")
    shutil.copytree(APPS[target], folder, ignore=shutil.ignore_patterns(*_LITTER), dirs_exist_ok=True)
    shutil.copytree(ROOT / "sibyl_hf", folder / "sibyl_hf", ignore=shutil.ignore_patterns(*left_out))
    shutil.copy(ROOT / "LICENSE", folder)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = project["dependencies"] if is_space else _METRIC_NEEDS
    (folder / "requirements.txt").write_text(_pinned([*needed, *project["optional-dependencies"]["space"]]))


def _pinned(requirements: Iterable[str]) -> str:
    """The requirements at the versions that the tests run with, where constraints.txt has them, one a line."""
    lines = [line for line in (ROOT / "constraints.txt").read_text("utf-8").splitlines() if "==" in line]
    pins = {canonicalize_name(Requirement(line).name): line for line in lines}
    return "".join(f"{pins.get(canonicalize_name(Requirement(one).name), one)}\n" for one in requirements)


def upload(target: str, folder: Path, repo: str, api: HfApi) -> str:
    """Create the repository if need be, and upload a staged folder to it. Returns its address."""
    if target == "model":
        address = api.create_repo(repo, exist_ok=True)
        api.upload_folder(repo_id=address.repo_id, folder_path=folder)
        return str(address)
    address = _create_space(target, repo, api)
    # Ask, since the Space may be from an earlier run.
    if api.space_info(address.repo_id).sdk == "static":
        if target != "metric":
            raise SystemExit(f"{repo} is a static Space, which cannot run this app. Name another.")
        print("This is a static Space, which is free. evaluate.load reads it, and its page has no calculator.")
        _make_static(folder, address.repo_id)
    # A module that an earlier release left there could be imported in place of its successor.
    api.upload_folder(repo_id=address.repo_id, repo_type="space", folder_path=folder, delete_patterns="sibyl_hf/*")
    return str(address)


def _create_space(target: str, repo: str, api: HfApi) -> RepoUrl:
    try:
        return api.create_repo(repo, repo_type="space", space_sdk="gradio", exist_ok=True)
    except HfHubHTTPError as error:
        if error.response.status_code != HTTPStatus.PAYMENT_REQUIRED:
            raise
        if target != "metric":
            raise SystemExit(_NEEDS_PAID_PLAN.format(repo=repo, reason=error.server_message)) from None
    return api.create_repo(repo, repo_type="space", space_sdk="static", exist_ok=True)


def _make_static(folder: Path, repo: str) -> None:
    """Have the staged metric's Space show its README, in place of running its app."""
    card = SpaceCard.load(folder / "README.md")
    card.data.sdk = "static"
    card.data.app_file = "index.html"
    card.data.sdk_version = None
    card.data.python_version = None
    card.save(folder / "README.md")
    body = MarkdownIt("gfm-like", {"linkify": False}).render(card.text.replace(f"NAME/{METRIC}", repo))
    (folder / "index.html").write_text(_STATIC_PAGE.format(title=card.data.title, body=body), "utf-8")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path, help="a new folder to stage in")
    parser.add_argument("--repo", help="the repository to upload to; without it, nothing is uploaded")
    args = parser.parse_args(arguments)
    if args.repo and args.target == "metric" and args.repo.rpartition("/")[2] != METRIC:
        parser.error(f"evaluate.load finds a metric's script by the Space's name, so --repo must be NAME/{METRIC}")
    stage(args.target, args.folder)
    print(f"Staged in {args.folder}.")
    if not args.repo:
        return
    try:
        print(f"Published at {upload(args.target, args.folder, args.repo, HfApi())}")
    except HfHubHTTPError as error:
        may_not_write = error.response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        advice = f"\nRun `hf auth login` with a token that may write to {args.repo}." if may_not_write else ""
        raise SystemExit(f"The Hub refused the upload: {error.server_message or error}{advice}") from None


if __name__ == "__main__":
    main()
