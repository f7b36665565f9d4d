"""The package as users get it."""

import os
import subprocess
import sys

from helpers import ROOT


def test_an_installed_wheel_runs_the_main_job_outside_the_checkout(tmp_path, tiny_folder):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path / "site", ROOT], check=True
    )
    code = (
        "import sibyl_hf as s; from sibyl_hf.cli.main import main; assert 'site' in s.__file__, s.__file__\n"
        "assert s.ChangeSynonym()('a small house') != 'a small house'\n"
        f"assert main(['demo', '--model', {tiny_folder!r}, '--steps', '2', '--out', 'model']) == 0\n"
        "rows = __import__('datasets').Dataset.from_dict({'text': ['a b'], 'label': [0]})\n"
        "assert '<h1>model</h1>' in s.attack('model', rows, 'deepwordbug').html()"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"PYTHONPATH": "site"}, check=True)
    assert (tmp_path / "model" / "README.md").exists() and (tmp_path / "site" / "sibyl_hf" / "py.typed").exists()
    assert (tmp_path / "site" / "sibyl_hf" / "toxicity" / "weights" / "model.safetensors").exists()
