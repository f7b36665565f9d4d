"""The sibyl-hf Space."""

import gradio as gr
from downloads import CHECK_SECONDS, EXPIRED_LINKS
from endpoints import add_endpoints
from file_scoring import file_section
from limits import FILE_LIFETIME, FILE_SECONDS, MAX_FILE_BYTES
from metric_tab import metric_tab
from page import launch
from toxicity_tab import toxicity_tab
from train_tab import train_tab
from transforms_tab import transforms_tab

with gr.Blocks(title="sibyl-hf", analytics_enabled=False, delete_cache=(CHECK_SECONDS, FILE_SECONDS)) as demo:
    gr.Markdown("# sibyl-hf\nModerate comments, and train a text classifier from a few labelled rows.")
    with gr.Tab("Toxicity"):
        toxicity_tab()
        file_section()
    with gr.Tab("Train"):
        train_tab()
    with gr.Tab("Transforms"):
        transforms_tab()
    with gr.Tab("Metric"):
        metric_tab()
    gr.Markdown(f"Texts are not stored. Files and classifiers are deleted after {FILE_LIFETIME}.", elem_id="privacy")
    add_endpoints()

if __name__ == "__main__":
    launch(demo, max_file_size=MAX_FILE_BYTES, app_kwargs={"middleware": [EXPIRED_LINKS]})
