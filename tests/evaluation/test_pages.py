import shutil

import numpy as np
import pytest
from datasets import Dataset
from helpers import ROOT, labelled
from toy_models import NAMES, counting, opinions, reciting

import sibyl_hf as sibyl
from sibyl_hf.evaluation.report import Report
from sibyl_hf.evaluation.trained_rows import TRAINED_ROWS_FILE, were_trained_on

MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


def many_classes():
    """150 classes with long names, of which each is sometimes taken for the next."""
    names = [f"{MARKUP} class_with_a_very_long_name_number_{index}" for index in range(150)]
    true = np.repeat(np.arange(150), 4)
    taken = np.where(np.arange(600) % 7 == 0, (true + 1) % 150, true)
    rows = labelled([f"{index} {MARKUP}" for index in taken], true.tolist(), names)
    return sibyl.evaluate(lambda texts: np.eye(150)[[int(text.split()[0]) for text in texts]], rows)


@pytest.fixture(scope="module")
def reports():
    rows = opinions(f"{MARKUP} ")
    several = Dataset.from_dict({"text": [f"0.9 0.8 {MARKUP}", "0.1 0.7"], "label": ["a", "a; b"]})
    return [
        sibyl.run_suites(counting, rows, suites=3),
        sibyl.attack(counting, rows, "deepwordbug"),
        sibyl.evaluate(counting, opinions(f"{MARKUP} Awful, awful. ")),
        sibyl.evaluate(reciting("ab", multi_label=True), several),
        many_classes(),
    ]


@pytest.mark.parametrize("width", [1200, 360])
def test_reports_show_markup_as_text_and_fit_the_screen(browser, reports, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    for report in reports:
        page.set_content(report.html())
        assert page.locator("script, img").count() == 0 and "<script>" in page.inner_text("body")
        assert page.locator("article").count() > 0 and page.locator(".fill").count() > 2
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".plot tr").count() == 13


def test_a_homoglyph_is_named():
    report = Report.load(ROOT / "tests" / "stored" / "attack-1.json")
    report["failures"][0]["text"] = "The hotel was gre\u0430t."
    assert "U+0430, cyrillic small letter a" in report.html()


@pytest.mark.parametrize("kind", ["evaluation", "hardening"])
def test_later_kinds_of_report_still_open(kind):
    report = Report.load(ROOT / "tests" / "stored" / f"{kind}-1.json")
    assert "<article>" in report.html() and f"{report['accuracy']:.1%}" in str(report)


def test_stored_checksums_still_know_their_texts(tmp_path):
    shutil.copy(ROOT / "tests" / "stored" / "trained-rows-1.npy", tmp_path / TRAINED_ROWS_FILE)
    subject = reciting(NAMES)
    subject.folder = str(tmp_path)
    texts = ["The soup was great.", ("Hi", "Where is my card?"), "Something else."]
    assert were_trained_on(subject, texts).tolist() == [True, True, False]


def test_a_class_name_cannot_steer_the_terminal():
    rows = labelled(["1 0"], [0], ["\x1b[2Jred", "blue"])
    assert "\x1b" not in str(sibyl.evaluate(reciting(["\x1b[2Jred", "blue"]), rows))


@pytest.mark.parametrize("kind", ["suites", "attack"])
def test_reports_of_format_1_still_open(kind):
    report = Report.load(ROOT / "tests" / "stored" / f"{kind}-1.json")
    assert "<article>" in report.html() and len(report.failing_rows()) and str(report)
