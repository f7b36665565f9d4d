import os

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")

import shutil

import datasets
import pytest
from helpers import REVIEWS, labelled, tiny_model, tiny_tokenizer
from hypothesis import settings

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
datasets.disable_progress_bars()


@pytest.fixture(scope="session")
def reviews():
    return labelled([text for text, _ in REVIEWS], [label for _, label in REVIEWS], ["neg", "pos"])


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    tiny_model(2, id2label={0: "NEGATIVE", 1: "POSITIVE"}).save_pretrained(folder)
    tiny_tokenizer().save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def toxicity():
    import transformers

    import sibyl_hf  # noqa: F401

    return transformers.pipeline("toxicity")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not on PATH, and CHROMIUM is not set")
    with sync_playwright() as playwright:
        # The pages under test are local, so no name needs to resolve.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        instance = playwright.chromium.launch(executable_path=program, args=[offline])
        yield instance
        instance.close()
