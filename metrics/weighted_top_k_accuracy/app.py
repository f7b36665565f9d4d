"""The metric's Space."""

import gradio as gr
from metric_tab import metric_endpoint, metric_tab
from page import launch

with gr.Blocks(title="Weighted top-k accuracy", analytics_enabled=False) as demo:
    gr.Markdown("# Weighted top-k accuracy")
    metric_tab()
    metric_endpoint()

if __name__ == "__main__":
    launch(demo)
