"""Publishing, through the real `huggingface_hub`, to a stand-in for the Hub."""

import runpy

import pytest
from helpers import ROOT, python
from hub_stand_in import PLAN_MESSAGE, TOKEN, Repo, running_hub
from huggingface_hub import ModelCard, SpaceCard, constants

main = runpy.run_path(ROOT / "scripts" / "publish.py")["main"]
METRIC = "me/weighted_top_k_accuracy"


@pytest.fixture
def hub(monkeypatch):
    with running_hub() as hub:
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        # The stand-in takes large files through Git LFS. It does not speak Xet.
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield hub


def publish(target, folder, repo):
    main([target, str(folder), "--repo", repo])


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def card_of(repo):
    return SpaceCard(repo.files["README.md"].decode()).data


def test_the_space_arrives_whole(hub, tmp_path, capsys):
    publish("space", tmp_path, "me/demo")
    repo = hub.repos["me/demo"]
    assert repo.files == contents(tmp_path)
    assert repo.sdk == card_of(repo).sdk == "gradio"
    assert f"gradio=={card_of(repo).sdk_version}" in repo.files["requirements.txt"].decode().split()
    assert f"Published at {hub.url}/spaces/me/demo" in capsys.readouterr().out


def test_a_free_account_updates_its_old_space_and_only_our_old_modules_go(hub, tmp_path):
    hub.is_free_account = True
    hub.repos["me/demo"] = Repo("space", "gradio", {"sibyl_hf/old/module.py": b"", "notes.md": b"Mine."})
    publish("space", tmp_path, "me/demo")
    assert hub.repos["me/demo"].files == contents(tmp_path) | {"notes.md": b"Mine."}


def test_a_free_account_is_told_why_it_gets_no_new_space(hub, tmp_path):
    hub.is_free_account = True
    with pytest.raises(SystemExit, match=f"(?s)needs a paid plan.*make space.*{PLAN_MESSAGE}"):
        publish("space", tmp_path, "me/demo")
    assert not hub.repos


def test_the_app_does_not_replace_a_static_space(hub, tmp_path):
    hub.repos["me/site"] = Repo("space", "static")
    with pytest.raises(SystemExit, match="is a static Space"):
        publish("space", tmp_path, "me/site")
    assert not hub.repos["me/site"].files


def test_the_metric_keeps_its_app_on_a_paid_account(hub, tmp_path):
    publish("metric", tmp_path, METRIC)
    repo = hub.repos[METRIC]
    assert repo.sdk == card_of(repo).sdk == "gradio"
    assert not any(path.endswith(".safetensors") for path in repo.files)


def test_on_a_free_account_the_metric_is_a_static_space_that_evaluate_loads(hub, tmp_path):
    hub.is_free_account = True
    for run in ("first", "second"):
        publish("metric", tmp_path / run, METRIC)
        repo = hub.repos[METRIC]
        assert repo.sdk == card_of(repo).sdk == "static"
        assert METRIC in repo.files[card_of(repo).app_file].decode()
    code = f"import evaluate; print(evaluate.load({METRIC!r}).compute(predictions=[[1, 0]], references=[0]))"
    nothing_but_the_stand_in = {"HF_ENDPOINT": hub.url, "HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_HUB_OFFLINE": "0"}
    assert python(code, HF_HOME=str(tmp_path), **nothing_but_the_stand_in) == "{'weighted_top_k_accuracy': 1.0}"


def test_the_model_is_published_on_a_free_account(hub, tmp_path):
    hub.is_free_account = True
    publish("model", tmp_path, "me/toxicity")
    repo = hub.repos["me/toxicity"]
    assert repo.kind == "model"
    assert repo.files == contents(tmp_path)
    assert any(path.endswith(".safetensors") for path in repo.files)
    assert ModelCard(repo.files["README.md"].decode()).data.pipeline_tag == "text-classification"


def test_mistakes_name_their_cause(hub, tmp_path, monkeypatch, capsys):
    with pytest.raises(SystemExit):
        publish("metric", tmp_path, "me/accuracy")
    assert "NAME/weighted_top_k_accuracy" in capsys.readouterr().err
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    with pytest.raises(SystemExit, match="hf auth login"):
        publish("metric", tmp_path, METRIC)
    with pytest.raises(SystemExit, match="not an empty folder"):
        publish("metric", tmp_path, METRIC)
    assert not hub.repos
