"""Weighted top-k accuracy on rows that a visitor types."""

import math
import re
from collections.abc import Sequence
from html import escape

import gradio as gr
from page import ResultPanel, answer, on, problem

from sibyl_hf.data.accuracy import as_matrices, row_scores
from sibyl_hf.data.errors import InputError, LabelError
from sibyl_hf.data.labels import Classes

MAX_ROWS = 500
MAX_CELL_CHARACTERS = 2000
ROWS_ON_PAGE = 12
COLUMNS = ("Predicted scores", "Reference")
SCORES, REFERENCE = range(len(COLUMNS))
EXAMPLE = [
    ["0.5, 0.3, 0.2", "0.7, 0.3, 0"],
    ["0.5, 0.2, 0.3", "0.7, 0.3, 0"],
    ["0.3, 0.5, 0.2", "0.7, 0.3, 0"],
    ["0.1, 0.1, 0.8", "2"],
]
Rows = Sequence[Sequence[object]]


class CellError(InputError):
    """A mistake in one cell. `row` counts from 1, empty rows included, as the page numbers them."""

    def __init__(self, row: int, column: int, mistake: str) -> None:
        super().__init__(f"Row {row}, “{COLUMNS[column]}”: {mistake}")
        self.row = row
        self.column = column


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


def _numbers(cell: object, row: int, column: int) -> list[float]:
    text = _text(cell)
    if len(text) > MAX_CELL_CHARACTERS:
        raise CellError(row, column, f"a cell takes at most {MAX_CELL_CHARACTERS:,} characters.")
    try:
        numbers = [float(part) for part in re.split(r"[\s,;]+", text.strip("[]")) if part]
    except ValueError:
        numbers = []
    if not numbers or any(map(math.isnan, numbers)):
        raise CellError(row, column, "this cell must hold numbers, separated by commas.")
    return numbers


def _reference(cell: object, row: int, classes: int) -> Sequence[float]:
    numbers = _numbers(cell, row, REFERENCE)
    try:
        weights = Classes(classes).vector(numbers[0] if len(numbers) == 1 else numbers, row)
    except LabelError:
        weights = None
    if weights is None:
        expected = f"give one class from 0 to {classes - 1}, or {classes} weights from 0 to 1 that add up to 1."
        raise CellError(row, REFERENCE, expected)
    return weights


def credits_by_row(rows: Rows, k: float | None) -> dict[int, float]:
    """The credit of each row that is not empty, by its number."""
    filled = {number: row for number, row in enumerate(rows, 1) if any(map(_text, row))}
    if not filled:
        raise InputError("Fill in a row first.")
    if len(filled) > MAX_ROWS or any(len(row) != len(COLUMNS) for row in filled.values()):
        raise InputError(f"Use two columns, and at most {MAX_ROWS} rows.")
    predictions: list[list[float]] = []
    references = []
    for number, row in filled.items():
        scores = _numbers(row[SCORES], number, SCORES)
        if predictions and len(scores) != len(predictions[0]):
            first = f"row {min(filled)} has {len(predictions[0])}"
            raise CellError(number, SCORES, f"give one score for each class. This has {len(scores)}, but {first}.")
        predictions.append(scores)
        references.append(_reference(row[REFERENCE], number, len(scores)))
    credits = row_scores(*as_matrices(predictions, references), int(k or 2))
    return dict(zip(filled, credits.tolist(), strict=True))


def _mean(credits: dict[int, float]) -> float:
    return round(sum(credits.values()) / len(credits), 4)


def _result(credits: dict[int, float]) -> str:
    lines = "".join(f"<tr><th>Row {number}</th><td>{credit:.3g}</td></tr>" for number, credit in credits.items())
    return answer(
        f'<div class="card"><span>Weighted top-k accuracy</span><b class="figure">{_mean(credits):g}</b></div>'
        f'<table class="figures"><caption>It is the mean of what the rows earn.</caption>{lines}</table>'
    )


def _compute(k: float | None, *cells: str | None) -> list[object]:
    """The result, and then for each cell whether to mark it as wrong."""
    marks = [gr.update(elem_classes=[]) for _ in cells]
    rows = list(zip(cells[SCORES :: len(COLUMNS)], cells[REFERENCE :: len(COLUMNS)], strict=True))
    try:
        return [_result(credits_by_row(rows, k)), *marks]
    except ValueError as error:
        if isinstance(error, CellError):
            marks[(error.row - 1) * len(COLUMNS) + error.column] = gr.update(elem_classes=["wrong"])
        return [problem(str(error)), *marks]


def _grid() -> list[gr.Textbox]:
    """The cells, row by row. They are text boxes, since `gr.Dataframe` loses the first key typed into a cell."""
    gr.HTML("".join(f"<b>{name}</b>" for name in ("Row", *COLUMNS)), elem_classes="grid-head")
    lines = []
    cells = []
    for index in range(ROWS_ON_PAGE):
        in_example = index < len(EXAMPLE)
        values = EXAMPLE[index] if in_example else ("", "")
        with gr.Row(visible=in_example, elem_classes="grid-row") as line:
            gr.HTML(str(index + 1))
            for name, value in zip(COLUMNS, values, strict=True):
                cells.append(gr.Textbox(value, label=f"Row {index + 1}, {name}", container=False, max_lines=1))
        lines.append(line)
    shown = gr.State(len(EXAMPLE))
    add = gr.Button("Add a row", size="sm")

    def add_row(count: int) -> list[object]:
        count += 1
        visible = (gr.update(visible=index < count) for index in range(ROWS_ON_PAGE))
        return [count, gr.update(visible=count < ROWS_ON_PAGE), *visible]

    on([add.click], add_row, inputs=shown, outputs=[shown, add, *lines])
    return cells


def metric_tab() -> None:
    gr.Markdown(
        "Accuracy for *soft labels*, which share a row among classes, as in 70% of one and 30% of another. The largest "
        "class earns its weight if the prediction ranks it first, the next if the prediction ranks it second, and so "
        "on. A reference may also be one class, counted from 0."
    )
    with gr.Row(elem_classes="sides"):
        with gr.Column(elem_classes="grid"):
            cells = _grid()
            k = gr.Slider(1, 10, value=2, step=1, label="k", info="How many ranks count.")
            button = gr.Button("Compute", variant="primary")
        panel = ResultPanel("credits", "Press “Compute” to see the score.", _result(credits_by_row(EXAMPLE, 2)))
    panel.run([button.click, *(cell.submit for cell in cells)], _compute, [k, *cells], cells)
    panel.clear_on_edits()


def metric_endpoint() -> None:
    """Add `/metric` to the API."""

    def score(rows: Rows | None, k: float | None) -> tuple[float, str]:
        """The weighted top-k accuracy of rows of predicted scores and a reference, and each row's credit."""
        try:
            credits = credits_by_row(rows or [], k)
        except ValueError as error:
            raise gr.Error(escape(str(error), quote=False), print_exception=False) from None
        return _mean(credits), ", ".join(f"{credit:.3g}" for credit in credits.values())

    with gr.Column(visible=False):
        inputs = [gr.Dataframe(EXAMPLE, headers=list(COLUMNS), type="array"), gr.Number(2, label="k")]
        outputs = [gr.Number(label="Weighted top-k accuracy"), gr.Textbox(label="Credit of each row")]
        gr.Button().click(score, inputs, outputs, api_name="metric")
