"""The sibyl-hf Space."""

from pathlib import Path

import gradio as gr
from limits import FILE_SECONDS, MAX_FILE_BYTES, MAX_QUEUE
from metric_tab import metric_tab
from toxicity_tab import toxicity_tab
from transforms_tab import transforms_tab

with gr.Blocks(title="sibyl-hf", analytics_enabled=False, delete_cache=(60, FILE_SECONDS)) as demo:
    gr.Markdown(
        "# sibyl-hf\nToxicity scores that understand negation, and text transforms that know what they do to a label."
    )
    for title, tab in (("Toxicity", toxicity_tab), ("Transforms", transforms_tab), ("Metric", metric_tab)):
        with gr.Tab(title):
            tab()
    gr.Markdown(f"Texts are not stored. Files are deleted after {FILE_SECONDS // 60} minutes.", elem_id="privacy")

if __name__ == "__main__":
    demo.queue(max_size=MAX_QUEUE, api_open=False).launch(
        theme=gr.themes.Default(primary_hue="indigo", font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        css_paths=Path(__file__).with_name("style.css"),
        max_file_size=MAX_FILE_BYTES,
        ssr_mode=False,
    )
