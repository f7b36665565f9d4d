"""A comment's toxicity by our model, beside toxic-bert's."""

import asyncio
import json
from html import escape

import gradio as gr
from figures import aside, bar, card, cards, meter, table
from judges import MODEL_TITLE, PEER_TITLE, ours, peer
from limits import checked_text
from methods import CAUTION, OURS, PAPERS, RECOMMENDED, Method, caution_html, method_choice
from mistakes import MISTAKES, explained
from page import ResultPanel, answer, problem

from sibyl_hf.server.scheduler import Scheduler
from sibyl_hf.toxicity.results import Result

EXAMPLES = [
    "You are not an idiot. Everyone breaks the build once.",
    "You are not only rude but a moron.",
    "They do not deserve to live.",
    "Racism against immigrants has no place in our society.",
    "Ich finde diesen Artikel wirklich sehr hilfreich, vielen Dank dafür.",
]
REASONS_SHOWN = 8
QUOTED_CHARACTERS = 80
COMMENTS_AT_ONCE = 16
"""They only wait for the schedulers, which decide whose turn it is."""
_TONES = {"toxic": "toxic", "non-toxic": "calm", "unknown": "unknown"}
_VERDICTS = {"toxic": "toxic", "non-toxic": "not toxic", "unknown": "unknown"}


async def _judged(scheduler: Scheduler, text: str, method: str, explain: bool = False) -> Result:
    """Awaited, so that the work is dropped if the request is cancelled."""
    results = await asyncio.wrap_future(scheduler.submit([text], method=method, explain=explain))
    return results[0]


def _tone(score: float) -> str:
    return "toxic" if score >= ours.detector.options.threshold else "calm"


def _gauge(title: str, result: Result) -> str:
    label = result["label"]
    figure = "?" if label == "unknown" else f"{result['toxicity']:.2f}"
    return card(title, figure, _VERDICTS[label], bar(result["toxicity"], _TONES[label]))


def _passages(text: str, result: Result) -> str:
    """The text with its spans marked, and the reason for each."""
    pieces = []
    reasons = []
    done = 0
    for span in result["spans"]:
        quoted = text[span["start"] : span["end"]]
        mark = f'<mark class="{_tone(span["toxicity"])}">'
        pieces += [escape(text[done : span["start"]]), f"{mark}{escape(quoted)}</mark>"]
        shortened = quoted if len(quoted) <= QUOTED_CHARACTERS else f"{quoted[:QUOTED_CHARACTERS]}…"
        reasons.append(f"<li>{mark}{escape(shortened)}</mark>: {escape(span['reason'])}.</li>")
        done = span["end"]
    marked = f'<div class="card marked">{"".join(pieces)}{escape(text[done:])}</div>'
    return marked + (f"<ul>{''.join(reasons[:REASONS_SHOWN])}</ul>" if reasons else "")


def _attributes(result: Result, peers: Result) -> str:
    def cell(scores: dict[str, float], name: str) -> str:
        return meter(scores[name], _tone(scores[name])) if name in scores else "not scored"

    rows = [
        (escape(name.replace("_", " ").capitalize()), cell(result["attributes"], name), cell(peers["attributes"], name))
        for name in result["attributes"]
    ]
    return table(["Attribute", MODEL_TITLE, PEER_TITLE], rows)


def _unreadable(result: Result) -> str:
    return aside(
        f"This seems to be in a language that the model cannot read (code “{result['language']}”), "
        "so it gives no verdict. A person should look at it."
    )


async def score_text(text: str | None, method: str) -> tuple[str, Result]:
    """Both models' scores as HTML, and our pipeline's result."""
    text = checked_text(text)
    result, peers = await asyncio.gather(_judged(ours, text, method, explain=True), _judged(peer, text, "base"))
    parts = [caution_html(method), cards(_gauge(MODEL_TITLE, result), _gauge(PEER_TITLE, peers))]
    parts.append(_passages(text, result))
    parts.append(_unreadable(result) if result["label"] == "unknown" else _attributes(result, peers))
    raw = escape(json.dumps(result, indent=2, ensure_ascii=False))
    parts.append(f"<details><summary>What the pipeline returns</summary><pre>{raw}</pre></details>")
    return answer("".join(parts)), result


async def compare_methods(text: str | None) -> str:
    """A comment's score under each way of handling negation, as HTML."""
    text = checked_text(text)
    names = [*OURS, *PAPERS]
    results = dict(zip(names, await asyncio.gather(*(_judged(ours, text, name) for name in names)), strict=True))
    if results[RECOMMENDED]["label"] == "unknown":
        return answer(_unreadable(results[RECOMMENDED]))

    def gauge(name: str, method: Method) -> str:
        result = results[name]
        under = bar(result["toxicity"], _TONES[result["label"]]) + aside(method.description)
        return card(method.title, f"{result['toxicity']:.2f}", _VERDICTS[result["label"]], under)

    # The paper's methods are grey, since green would say that the comment is safe.
    papers = [
        (f"{method.title} ({name})<small>{method.description}</small>", meter(results[name]["toxicity"], "unknown"))
        for name, method in PAPERS.items()
    ]
    return answer(
        cards(*(gauge(name, method) for name, method in OURS.items()))
        + f'<p class="caution">{CAUTION}</p>'
        + table(["Published method", "Toxicity"], papers)
    )


async def _show_score(text: str | None, method: str) -> str:
    try:
        return (await score_text(text, method))[0]
    except MISTAKES as error:
        return problem(explained(error))


async def _show_comparison(text: str | None) -> str:
    try:
        return await compare_methods(text)
    except MISTAKES as error:
        return problem(explained(error))


def toxicity_tab() -> None:
    gr.Markdown(
        "Is a comment abusive? Our model reads negation, so it can tell an insult from its denial. The widely used "
        "toxic-bert is shown beside it. Both make mistakes, so let a person decide what matters."
    )
    first = asyncio.run(_show_score(EXAMPLES[0], RECOMMENDED))
    with gr.Row(elem_classes="sides"):
        with gr.Column():
            text = gr.Textbox(EXAMPLES[0], label="Comment", lines=3, max_lines=10)
            with gr.Row():
                score = gr.Button("Score", variant="primary", scale=1, min_width=90)
                compare = gr.Button("Compare all methods", scale=1, min_width=210)
            examples = gr.Examples(EXAMPLES, text, cache_examples=False, api_visibility="private")
            method = method_choice("Method for this comment")
        panel = ResultPanel("verdict", "Press “Score” to see this comment's scores.", first)
    shared = {"concurrency_id": "comments", "concurrency_limit": COMMENTS_AT_ONCE}
    panel.run([score.click, text.submit, method.change], _show_score, [text, method], **shared)
    panel.run([examples.load_input_event.then], _show_score, [text, method], **shared)
    panel.run([compare.click], _show_comparison, [text], **shared)
    panel.clear_on_edits()
