"""Stage the Space or the metric as a self-contained folder, and upload it to the Hugging Face Hub.

python scripts/publish.py space build/space
python scripts/publish.py metric build/metric --repo NAME/weighted_top_k_accuracy
"""

from __future__ import annotations

import argparse
import shutil
import tomllib
from pathlib import Path

from huggingface_hub import HfApi

ROOT = Path(__file__).resolve().parent.parent
SOURCES = {"space": ROOT / "spaces", "metric": ROOT / "metrics" / "weighted_top_k_accuracy"}


def stage(kind: str, folder: Path) -> None:
    """Copy the app, with the package beside it: a Space can install only what is on PyPI."""
    if folder.exists() and any(folder.iterdir()):
        raise SystemExit(f"{folder} is not empty.")
    litter = shutil.ignore_patterns("__pycache__", ".*", "*.lock")
    shutil.copytree(SOURCES[kind], folder, ignore=litter, dirs_exist_ok=True)
    shutil.copytree(ROOT / "sibyl_hf", folder / "sibyl_hf", ignore=litter)
    shutil.copy(ROOT / "LICENSE", folder)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = project["dependencies"] if kind == "space" else ["evaluate", "numpy", "wrapt"]
    pins = dict(line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines() if "==" in line)
    names = [requirement.partition(">")[0] for requirement in (*needed, "gradio")]
    (folder / "requirements.txt").write_text("".join(f"{name}=={pins[name]}\n" for name in names))


def upload(folder: Path, repo: str, api: HfApi) -> None:
    api.create_repo(repo, repo_type="space", space_sdk="gradio", exist_ok=True)
    api.upload_folder(repo_id=repo, repo_type="space", folder_path=folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=SOURCES)
    parser.add_argument("folder", type=Path, help="a new folder to stage in")
    parser.add_argument("--repo", help="the Space to upload to; without it, nothing is uploaded")
    args = parser.parse_args()
    stage(args.kind, args.folder)
    if args.repo:
        upload(args.folder, args.repo, HfApi())


if __name__ == "__main__":
    main()
