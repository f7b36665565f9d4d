"""Weighted top-k accuracy on editable rows."""

import re

import gradio as gr

from sibyl_hf.data.accuracy import as_matrices, row_scores

MAX_ROWS, MAX_CELL = 500, 2000
EXAMPLE = [
    ["0.5, 0.3, 0.2", "0.7, 0.3, 0"],
    ["0.5, 0.2, 0.3", "0.7, 0.3, 0"],
    ["0.3, 0.5, 0.2", "0.7, 0.3, 0"],
    ["0.1, 0.1, 0.8", "2"],
]


def _numbers(cell: object, row: int) -> list[float]:
    try:
        return [float(part) for part in re.split(r"[\s,;]+", str(cell).strip("[] ")) if part]
    except ValueError:
        raise ValueError(f"Row {row}: each cell must hold numbers, separated by commas.") from None


def score(rows: list[list[str]] | None, k: float | None) -> tuple[float, str]:
    filled = [row for row in rows or [] if any(str(cell or "").strip() for cell in row)]
    if len(filled) > MAX_ROWS or any(len(row) != 2 or len(str(row)) > MAX_CELL for row in filled):
        raise gr.Error(
            f"Use two columns, at most {MAX_ROWS} rows, and {MAX_CELL:,} characters a row.", print_exception=False
        )
    try:
        parsed = [[_numbers(cell or "", number) for cell in row] for number, row in enumerate(filled, 1)]
        references = [label[0] if len(label) == 1 else label for _, label in parsed]
        credits = row_scores(*as_matrices([scores for scores, _ in parsed], references), int(k or 2))
    except ValueError as error:
        message = str(error)
        if "each cell" not in message:  # The library counts rows from 0.
            message = re.sub(r"^Row (\d+)", lambda match: f"Row {int(match[1]) + 1}", message)
        raise gr.Error(message, print_exception=False) from None
    return round(float(credits.mean()), 4), ", ".join(f"{credit:.3g}" for credit in credits)


def metric_tab() -> None:
    gr.Markdown(
        "A soft label's largest class earns its weight if the prediction ranks it first, its second class if the "
        "prediction ranks it second, and so on up to *k*. A reference may also be one class index."
    )
    headers = ["Predicted scores", "Reference"]
    rows = gr.Dataframe(EXAMPLE, headers=headers, datatype="str", type="array", interactive=True, show_label=False)
    k = gr.Slider(1, 10, value=2, step=1, label="k")
    button = gr.Button("Compute", variant="primary")
    total, credits = score(EXAMPLE, 2)
    with gr.Row():
        outputs = [gr.Number(total, label="Weighted top-k accuracy"), gr.Textbox(credits, label="Credit of each row")]
    button.click(score, [rows, k], outputs, api_name="metric")
