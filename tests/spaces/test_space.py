"""The Space, staged and started in a fresh environment, in a real browser and through `gradio_client`."""

import importlib.util
import inspect
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from helpers import ROOT, free_port, python, serving
from huggingface_hub import HfApi, ModelCard, SpaceCard
from playwright.sync_api import expect

MARKUP = "<img src=x onerror='window.ran = 1'><script>window.ran = 1</script>"
specification = importlib.util.spec_from_file_location("publish", ROOT / "scripts" / "publish.py")
publish = importlib.util.module_from_spec(specification)
specification.loader.exec_module(publish)


def fresh_python(folder):
    """A new environment without sibyl-hf. It borrows the installed third-party packages, to save their download."""
    venv.create(folder)
    packages = next(Path(folder).glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    program = str(Path(folder) / "bin" / "python")
    assert subprocess.run([program, "-c", "import sibyl_hf"], cwd=folder, capture_output=True).returncode
    return program


def started(kind, folder):
    publish.stage(kind, folder / "staged")
    program, port = fresh_python(folder / "env"), free_port()
    install = [sys.executable, "-m", "pip", "--python", program, "install", "-q", "-r", "requirements.txt"]
    subprocess.run(install, cwd=folder / "staged", check=True)
    url = f"http://127.0.0.1:{port}"
    environment = {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(folder / "files")}
    with serving([program, "app.py"], url, folder / "log", folder / "staged", **environment):
        yield url
    assert "window.ran" not in (folder / "log").read_text()


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    yield from started("space", tmp_path_factory.mktemp("space"))


@pytest.fixture
def page(browser, space):
    expect.set_options(timeout=60_000)
    page = browser.new_page()
    page.goto(space, wait_until="domcontentloaded")
    yield page
    assert page.evaluate("window.ran") is None
    page.close()


def submit(page, label, text, button):
    page.get_by_role("textbox", name=label, exact=True).fill(text)
    page.get_by_role("button", name=button, exact=True).click()


def test_the_toxicity_tab(page):
    verdict = page.locator("#verdict")
    expect(verdict.locator(".marked mark")).to_have_text("You are not an idiot")
    submit(page, "Comment", f"You moron. {MARKUP}", "Score")
    expect(verdict).to_contain_text("<script>")
    expect(verdict.locator("img")).to_have_count(0)
    submit(page, "Comment", "You are not an idiot.", "Compare all methods")
    expect(verdict.locator(".gauge")).to_have_count(9)
    for text, message in (("", "Enter some text"), ("word " * 5000, "The limit is")):
        submit(page, "Comment", text, "Score")
        expect(page.get_by_text(message)).to_be_visible()


def test_the_transforms_tab(page):
    page.get_by_role("tab", name="Transforms").click()
    expect(page.locator("#edits del").first).to_have_text("clean")
    submit(page, "Text", f"It was good. {MARKUP}", "Transform")
    expect(page.locator("#edits")).to_contain_text("<script>")
    expect(page.locator("#edits img")).to_have_count(0)
    for text, message in (("", "Enter some text"), ("word " * 5000, "The limit is")):
        submit(page, "Text", text, "Transform")
        expect(page.get_by_text(message)).to_be_visible()


def test_the_metric_tab(page):
    page.get_by_role("tab", name="Metric").click()
    total = page.get_by_label("Weighted top-k accuracy")
    expect(total).to_have_value("0.675")
    for cell, outcome in (("0", "0.425"), (MARKUP, "must hold numbers"), ("1 " * 2000, "at most")):
        target = page.locator('[data-row="3"][data-col="1"]').last
        target.dblclick()
        editor = page.get_by_label("Edit cell")
        expect(editor).to_be_focused()
        editor.fill(cell)
        editor.press("Enter")
        expect(editor).to_have_count(0)
        expect(target).to_contain_text(cell[:9])
        page.get_by_role("button", name="Compute").click()
        expect(total).to_have_value(outcome) if cell == "0" else expect(page.get_by_text(outcome)).to_be_visible()


def test_the_api_and_the_python_that_it_shows(space, tmp_path):
    client = Client(space, verbose=False, analytics_enabled=False, download_files=tmp_path)
    assert client.predict("You are not an idiot.", "context", api_name="/toxicity")[1]["label"] == "non-toxic"
    with pytest.raises(AppError, match="Enter some text"):
        client.predict(None, "context", api_name="/toxicity")
    shown, code = client.predict('A "small" \\ room', "sentiment", "positive", ["TextMix"], 3, api_name="/transform")
    assert "endless" in shown and "endless" in python(code) and "0.40 positive" in shown
    (tmp_path / "in.csv").write_text("Text;id\nYou idiot;007\n")
    scored = Path(client.predict(handle_file(tmp_path / "in.csv"), "context", api_name="/score_file"))
    assert scored.read_text().splitlines()[1].startswith("You idiot,007,0.9")
    (tmp_path / "big.txt").write_text("a\n" * 5001)
    with pytest.raises(AppError, match="5,000 rows"):
        client.predict(handle_file(tmp_path / "big.txt"), "context", api_name="/score_file")


def test_the_staged_metric_starts_too(tmp_path):
    for url in started("metric", tmp_path):
        rows = {"headers": ["a", "b"], "data": [["0.6 0.4", "0.3, 0.7"], ["1 0", "0"]], "metadata": None}
        assert Client(url, verbose=False, analytics_enabled=False).predict(rows, 2, api_name="/metric")[0] == 0.5


def test_the_upload_calls_fit_the_librarys_signatures(tmp_path):
    calls = []

    class Checking:
        def __getattr__(self, name):
            return lambda *args, **options: calls.append(
                inspect.signature(getattr(HfApi(), name)).bind(*args, **options)
            )

    publish.upload(tmp_path, "someone/space", Checking())
    assert [call.arguments["repo_type"] for call in calls] == ["space", "space"]


def test_the_cards_parse():
    assert ModelCard.load(ROOT / "model_cards" / "toxicity.md").data.base_model == "unitary/toxic-bert"
    assert all(SpaceCard.load(folder / "README.md").data.sdk == "gradio" for folder in publish.SOURCES.values())
