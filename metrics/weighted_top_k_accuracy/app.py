"""The metric's Space."""

import gradio as gr
from metric_tab import metric_tab

with gr.Blocks(title="Weighted top-k accuracy", analytics_enabled=False) as demo:
    gr.Markdown("# Weighted top-k accuracy")
    metric_tab()

if __name__ == "__main__":
    demo.queue(max_size=32).launch()
