"""The Space, staged and started in a fresh environment, in a real browser and through `gradio_client`."""

import ast
import io
import os
import re
import runpy
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import openpyxl
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from helpers import ROOT, free_port, serving
from playwright.sync_api import expect
from transformers import pipeline

from sibyl_hf import TRANSFORMS, Family

pytestmark = pytest.mark.downloads
stage = runpy.run_path(ROOT / "scripts" / "publish.py")["stage"]
MARKUP = "<img src=x onerror='window.ran = 1'><script>window.ran = 1</script>"
PHONE = {"width": 360, "height": 640}
TOO_LONG = "word " * 5000
MANY_ROWS = "text\n" + "".join(f"Comment {row}: {'the edit seems fine to me, and ' * 12}\n" for row in range(2500))
"""Far more work than any test waits for."""


class Space(NamedTuple):
    url: str
    files: Path


def fresh_python(folder):
    """A new environment without sibyl-hf. It borrows the installed third-party packages, to save their download."""
    venv.create(folder)
    packages = next(Path(folder).glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    program = str(Path(folder) / "bin" / "python")
    command = [program, "-c", "import sibyl_hf"]
    assert subprocess.run(command, cwd=folder, capture_output=True, env=os.environ | {"PYTHONPATH": ""}).returncode
    return program


@contextmanager
def started(target, folder):
    stage(target, folder / "staged")
    program = fresh_python(folder / "env")
    # A dry run checks the requirements, and leaves the page to run on the versions under test.
    install = [sys.executable, "-m", "pip", "--python", program, "install", "-q", "--no-deps", "--dry-run"]
    subprocess.run([*install, "-r", "requirements.txt"], cwd=folder / "staged", check=True)
    port = free_port()
    space = Space(f"http://127.0.0.1:{port}", folder / "files")
    environment = {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(space.files), "PYTHONPATH": ""}
    with serving([program, "app.py"], space.url, folder / "log", folder / "staged", **environment):
        yield space
    log = (folder / "log").read_text()
    assert "window.ran" not in log, "a visitor's text reached the log"
    assert "Traceback" not in log, log


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    with started("space", tmp_path_factory.mktemp("space")) as space:
        yield space


@pytest.fixture(scope="module")
def client(space, tmp_path_factory):
    return Client(space.url, verbose=False, analytics_enabled=False, download_files=tmp_path_factory.mktemp("got"))


@pytest.fixture
def page(browser, space):
    """A phone, since whatever works there has room to spare on a wider screen."""
    expect.set_options(timeout=60_000)
    page = browser.new_page(viewport=PHONE)
    page.set_default_timeout(60_000)
    page.goto(space.url, wait_until="domcontentloaded")
    yield page
    assert page.evaluate("window.ran") is None
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.close()


def box(page, label):
    """A box's name is its label, and then any hint under that."""
    return page.get_by_role("textbox", name=re.compile(f"^{label}"))


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def submit(page, label, text, button):
    box(page, label).fill(text)
    press(page, button)


def choose(page, label, option):
    page.get_by_label(label, exact=True).locator("visible=true").click()
    page.get_by_role("option", name=option).click()
    expect(page.get_by_role("option")).to_have_count(0)  # The list fades out, and the next may have the same options.


def upload(page, name, content):
    section = page.get_by_role("tabpanel").locator("visible=true")
    clear = section.get_by_role("button", name="Clear", exact=True)
    if clear.count():
        clear.click()
    section.locator("input[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})
    expect(clear).to_be_visible()


def download_button(panel):
    return panel.get_by_text(re.compile("^\\s*Download "))


def downloaded(page, panel):
    with page.expect_download() as started:
        download_button(panel).click()
    return started.value


def delete_files(space):
    """What the server does to them after five minutes."""
    for folder in filter(Path.is_dir, space.files.iterdir()):
        shutil.rmtree(folder)


def test_a_comment_is_scored_in_view_and_leaves_no_record(page, space):
    verdict = page.locator("#verdict")
    submit(page, "Comment", f"You moron. {MARKUP}", "Score")
    expect(verdict).to_contain_text("<script>")
    expect(verdict.locator("img")).to_have_count(0)
    gauges = verdict.locator(".cards .card")
    expect(gauges).to_contain_text(["sibyl-hf", "toxic-bert"])
    expect(gauges.locator("small")).to_have_text(["toxic", "toxic"])
    expect(gauges.first).to_be_in_viewport(ratio=1)
    expect(verdict.get_by_role("row", name="Insult").locator(".meter")).to_have_count(2)
    stored = page.context.storage_state(indexed_db=True)
    assert "moron" not in str(stored) + page.evaluate("JSON.stringify(sessionStorage)")
    assert httpx.get(f"{space.url}/gradio_api/runs", trust_env=False).status_code == 404
    for text, message in (("", "Enter some text"), (TOO_LONG, "The limit is 20,000")):
        submit(page, "Comment", text, "Score")
        expect(verdict.get_by_role("alert")).to_contain_text(message)


def test_methods_are_explained_and_no_result_outlives_its_comment(page):
    verdict = page.locator("#verdict")
    expect(verdict.locator(".marked")).to_contain_text("Everyone breaks the build")
    box(page, "Comment").fill("They do not deserve to live.")
    expect(verdict.locator(".answer")).to_have_count(0)
    press(page, "Compare all methods")
    expect(verdict.locator(".card").first).to_contain_text("recommended")
    expect(verdict.locator(".card").first.locator("small")).to_have_text("toxic")
    expect(verdict.locator(".caution")).to_contain_text("unsafe for moderation")
    expect(verdict.locator("tbody small")).to_have_count(7)
    expect(verdict.locator("table .calm")).to_have_count(0)
    expect(verdict).not_to_contain_text("breaks the build")
    page.get_by_role("button", name="Ich finde diesen Artikel").click()
    expect(verdict.locator(".marked")).to_contain_text("Ich finde")
    expect(verdict).to_contain_text("cannot read")


def test_a_file_comes_back_as_it_went_in_until_it_expires(page, space):
    panel = page.locator("#scored")
    page.get_by_role("button", name="Score a file").click()
    upload(page, "forum.csv", "id;comment\r\n007;You idiot, the café is shut\r\n".encode("cp1252"))
    expect(page.get_by_role("alert").filter(has_text="under “Encoding”")).to_be_visible()
    choose(page, "Encoding", "Excel's plain CSV")
    expect(page.get_by_label("Text column")).to_have_value("comment")
    press(page, "Score the file")
    scored = downloaded(page, panel)
    assert scored.suggested_filename == "forum.csv"
    header, row = Path(scored.path()).read_text("cp1252").splitlines()
    assert header.startswith("id;comment;toxicity;")
    assert row.startswith("007;You idiot, the café is shut;0") and ";toxic;" in row and "context" in row

    workbook = openpyxl.Workbook()
    for cells in (["Who", "Said"], ["Ann", "Thank you."], ["Bob", f"You moron. {MARKUP}"]):
        workbook.active.append(cells)
    saved = io.BytesIO()
    workbook.save(saved)
    upload(page, "Week 3.xlsx", saved.getvalue())
    expect(download_button(panel)).to_be_hidden()
    choose(page, "Text column", "Said")
    choose(page, "Method for this file", "m1.2")
    press(page, "Score the file")
    expect(panel).to_contain_text("unsafe for moderation")
    scored = downloaded(page, panel)
    assert scored.suggested_filename == "Week 3.xlsx"
    sheet = openpyxl.load_workbook(io.BytesIO(Path(scored.path()).read_bytes())).active
    columns = {name: cells for name, *cells in sheet.iter_cols(values_only=True)}
    assert columns["Who"] == ["Ann", "Bob"]
    assert columns["toxicity_label"] == ["non-toxic", "toxic"]
    assert columns["toxicity_method"] == ["m1.2", "m1.2"]

    delete_files(space)
    expect(panel).to_contain_text("This download has expired")
    expect(download_button(panel)).to_be_hidden()
    old_link = httpx.get(scored.url, trust_env=False)
    assert old_link.status_code == 410 and "expired" in old_link.text
    press(page, "Score the file")
    expect(panel).to_contain_text("Your upload has expired")


def test_a_comment_passes_another_visitors_file_and_a_dropped_file_shows_nothing(page, client):
    panel = page.locator("#scored")
    page.get_by_role("button", name="Score a file").click()
    upload(page, "many.csv", MANY_ROWS.replace(",", "").encode())
    expect(page.get_by_label("Text column")).to_have_value("text")
    press(page, "Score the file")
    expect(panel).to_contain_text("of 2,500 rows")
    assert client.predict("You idiot.", "context", api_name="/toxicity")[1]["label"] == "toxic"
    expect(panel).to_contain_text("of 2,500 rows", timeout=1000)
    upload(page, "few.txt", b"Thank you.\n")
    page.wait_for_timeout(2500)  # The dropped job reported its progress every second.
    expect(panel).to_contain_text("Choose a file and press", timeout=1000)
    expect(panel.get_by_text("Error")).to_be_hidden()
    press(page, "Score the file")
    expect(download_button(panel)).to_have_text("Download few.csv")


def test_a_classifier_is_trained_tried_and_downloaded(page, space, tmp_path):
    panel = page.locator("#trained")
    page.get_by_role("tab", name="Train").click()
    press(page, "Train")
    expect(panel.locator("tbody th").locator("visible=true")).to_have_text(
        ["account", "billing", "delivery", "faulty item"]
    )
    submit(page, "New text", "You took the payment from my bank two times.", "Classify")
    expect(page.locator("#classified tbody th").first).to_have_text("billing")
    with zipfile.ZipFile(downloaded(page, panel).path()) as archive:
        archive.extractall(tmp_path)
    classify = pipeline("text-classification", str(tmp_path / "classifier"))
    assert classify("Where is my parcel?")[0]["label"] == "delivery"

    mistakes = {"Fine, a\n\nNo label": "Line 3 needs", "One, a\nTwo, a": "Only one class", "x, a\n" * 1001: "1,000"}
    for pasted, message in mistakes.items():
        submit(page, "Labelled rows", pasted, "Train")
        expect(panel.get_by_role("alert").first).to_contain_text(message)
        expect(download_button(panel)).to_be_hidden()

    page.get_by_role("radio", name="Upload a file").check()
    rows = "Note\tQueue\nRain all day\tsky\nSun at last\tsky\nA late goal\t<b>x</b>\nWe won the cup\t<b>x</b>\n"
    upload(page, "notes.tsv", rows.encode())
    choose(page, "Text column", "Note")
    choose(page, "Label column", "Queue")
    press(page, "Train")
    expect(panel.locator("tbody th").locator("visible=true")).to_have_text(["<b>x</b>", "sky"])
    delete_files(space)
    press(page, "Classify")
    expect(page.locator("#classified")).to_contain_text("has expired")


def test_transforms_come_in_families_with_examples_and_variants(page):
    edits = page.locator("#edits")
    page.get_by_role("tab", name="Transforms").click()
    mixtures = TRANSFORMS["TextMix"].family
    choose(page, "Family", mixtures.title)
    expect(page.get_by_text(mixtures.description)).to_be_visible()
    page.get_by_role("radio", name="TextMix").check()
    expect(box(page, "Text")).to_have_value(TRANSFORMS["TextMix"].example)
    expect(edits).to_contain_text("Variant 2")
    page.get_by_role("radio", name="Other, such as spam").check()
    expect(edits).to_contain_text("1.00 spam")
    page.get_by_label("Family").click()
    safe = {kind.family for kind in TRANSFORMS.values() if kind.variance("other") and not kind.uses_model}
    expect(page.get_by_role("option")).to_contain_text([family.title for family in Family if family in safe])
    expect(page.get_by_role("option")).to_have_count(len(safe - {None}))
    page.keyboard.press("Escape")
    box(page, "Text").fill(f"It was good. {MARKUP}")
    expect(edits.locator(".answer")).to_have_count(0)
    press(page, "Transform")
    expect(edits).to_contain_text("<script>")
    expect(edits.locator("img")).to_have_count(0)
    expect(edits.locator(".card").first).to_be_in_viewport()


def test_the_metric_takes_the_first_key_and_points_at_a_wrong_cell(page):
    panel = page.locator("#credits")
    page.get_by_role("tab", name="Metric").click()
    expect(panel.locator(".figure")).to_have_text("0.675")
    box(page, "Row 4, Reference").select_text()
    page.keyboard.type("1,0,0")
    expect(box(page, "Row 4, Reference")).to_have_value("1,0,0")
    press(page, "Compute")
    expect(panel.locator(".figure")).to_have_text("0.425")
    for row in (5, 6):
        press(page, "Add a row")
        expect(box(page, f"Row {row}, Reference")).to_be_visible()
    box(page, "Row 6, Predicted scores").fill("1, 2, 3")
    for cell, message in (("0.5, 0.2, 0", "add up to 1"), (MARKUP, "must hold numbers")):
        submit(page, "Row 6, Reference", cell, "Compute")
        expect(panel.get_by_role("alert")).to_contain_text(message)
        expect(panel.get_by_role("alert")).to_contain_text("Row 6, “Reference”")
        expect(page.locator(".wrong input")).to_have_value(cell)
    submit(page, "Row 6, Reference", "2", "Compute")
    expect(panel.locator(".figure")).to_have_text("0.54")
    expect(page.locator(".wrong")).to_have_count(0)


def test_the_toxicity_endpoints(client, tmp_path):
    assert client.predict(text="You are not an idiot.", api_name="/toxicity")[1]["label"] == "non-toxic"
    assert "m2.2" in client.predict("You are not an idiot.", api_name="/compare_methods")
    with pytest.raises(AppError, match="Enter some text"):
        client.predict(None, "context", api_name="/toxicity")
    (tmp_path / "in.csv").write_text("Text,id\nYou idiot,007\n")
    scored = Path(client.predict(handle_file(tmp_path / "in.csv"), "context", api_name="/score_file"))
    assert scored.read_text().splitlines()[1].startswith("You idiot,007,0.")
    (tmp_path / "big.txt").write_text("a\n" * 5001)
    with pytest.raises(AppError, match="^big.txt is over the limit of 5,000 rows"):
        client.predict(upload=handle_file(tmp_path / "big.txt"), method="context", api_name="/score_file")


def test_the_python_that_is_shown_gives_the_variants_that_are_shown(client, capsys):
    def mixed(seed):
        return client.predict('A "small" \\ room', "sentiment", "positive", ["TextMix"], seed, api_name="/transform")

    shown, code = mixed(3)
    assert mixed(4)[0] != shown
    exec(code, {})
    variants = list(map(ast.literal_eval, capsys.readouterr().out.splitlines()))
    distinct = list({variant["text"]: variant for variant in variants}.values())
    assert len(distinct) == shown.count("Variant ") > 1
    for variant in distinct:
        assert variant["text"].replace('A "small" \\ room', "").strip(". ") in shown
        assert f"{variant['label'][0]:.2f} positive" in shown


def test_each_transform_changes_its_example_or_is_refused_in_plain_words(space, client):
    for name, kind in TRANSFORMS.items():
        if kind.family and not kind.uses_model:
            assert (
                "Variant 1" in client.predict(kind.example, "sentiment", "positive", [name], api_name="/transform")[0]
            )
    with pytest.raises(AppError, match="Choose another transform or task"):
        client.predict("Good.", "other", "spam", ["ChangeAntonym"], 0, api_name="/transform")


def test_the_metric_endpoint_is_in_the_space_and_in_the_metrics_own_app(client, tmp_path):
    rows = {"headers": ["a", "b"], "data": [["0.6 0.4", "0.3, 0.7"], ["1 0", "0"]], "metadata": None}
    assert client.predict(rows, 2, api_name="/metric") == (0.5, "0, 1")
    with started("metric", tmp_path) as own:
        assert Client(own.url, verbose=False, analytics_enabled=False).predict(rows, 2, api_name="/metric")[0] == 0.5
        assert httpx.get(f"{own.url}/gradio_api/runs", trust_env=False).status_code == 404
