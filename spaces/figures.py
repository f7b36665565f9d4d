"""Small pieces of HTML that several tabs show. Each argument that ends in `_html` must be escaped already."""

from collections.abc import Iterable, Sequence
from html import escape


def bar(share: float, tone: str = "") -> str:
    """`tone` is a colour's class in style.css: "toxic", "calm" or "unknown"."""
    return f'<div class="track"><div class="{tone}" style="width:{share:.1%}"></div></div>'


def meter(share: float, tone: str = "") -> str:
    """A number from 0 to 1 beside its bar."""
    return f'<div class="meter">{share:.2f}{bar(share, tone)}</div>'


def card(title: str, figure: str, remark: str = "", under_html: str = "") -> str:
    return (
        f'<div class="card"><span>{escape(title)}</span>'
        f'<b class="figure">{escape(figure)} <small>{escape(remark)}</small></b>{under_html}</div>'
    )


def cards(*cards_html: str) -> str:
    return f'<div class="cards">{"".join(cards_html)}</div>'


def table(headings: Sequence[str], rows_html: Iterable[Sequence[str]]) -> str:
    """A table in which each row's first cell names it."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(
        f"<tr><th>{name}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>" for name, *cells in rows_html
    )
    return f'<table class="figures"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def aside(text: str) -> str:
    return f'<p class="aside">{escape(text)}</p>'
