"""Hide protected spans from a transform.

A transform looks for its candidates in a view of the text, of the same length, in which each
protected character is `HIDDEN`. It therefore cannot find one inside a URL or a protected phrase.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from sibyl_hf.text.words import HIDDEN

Protected = str | re.Pattern[str]

# Each pattern starts with a literal, which `re` finds much faster than an alternation.
_TAG = re.compile(r"<[a-zA-Z/!][^<>]{0,2000}>")
_TAG_WITH_A_WORD = re.compile(r"<[a-zA-Z/!][^<>]{0,2000}? [^ <>=]+ ")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});|#\d{1,7};")
_AT = re.compile(r"@\w[\w.-]*(?<![.-])")
_SCHEME = re.compile(r"://[^\s<>\"]*")
_DOMAIN = re.compile(
    r"\.(?:(?<=\b[wW]{3}\.)[^\s<>\"]+|(?<=\w\.)"
    r"(?:(?:com|org|net|edu|gov|io|co|ly|info|biz|dev|app|ai|tv|eu|uk|de|fr|ca|au|nl|ru|jp|cn|br|ch|nz)\b|[a-z]{2,6}/)"
    r"[^\s<>\"]*)"
)
_LEAD = re.compile(r"[\w.+%-]*")


def _blank(match: re.Match[str]) -> str:
    return HIDDEN * len(match[0])


def _hide_addresses(text: str, anchor: re.Pattern[str]) -> str:
    """Hide each match, and the scheme, host or mailbox that leads up to it."""
    pieces, done = [], 0
    for match in anchor.finditer(text):
        lead = _LEAD.match(text[done : match.start()][::-1])
        start = match.start() - (lead.end() if lead else 0)
        end = match.start() + len(match[0].rstrip(".,;:!?)]'"))
        pieces += [text[done:start], HIDDEN * (end - start)]
        done = end
    return "".join([*pieces, text[done:]])


def hide_markup(text: str) -> str:
    return _TAG.sub(_blank, text) if "<" in text else text


def has_words_in_markup(text: str) -> bool:
    """Whether a tag may hold a word between two spaces, as `<img alt="a small dog">` does and `<br />` does not."""
    return _TAG_WITH_A_WORD.search(text) is not None


def hide_defaults(text: str) -> str:
    """Hide markup, entities, URLs, addresses and @handles."""
    if "<" in text:
        text = hide_markup(text)
    if ";" in text and ("#" in text or "&" in text):
        text = _ENTITY.sub(_blank, text)
    if ":" in text and "://" in text:
        text = _hide_addresses(text, _SCHEME)
    if "@" in text:
        text = _hide_addresses(text, _AT)
    return _hide_addresses(text, _DOMAIN) if _DOMAIN.search(text) else text


def hide(text: str, view: str, patterns: Iterable[re.Pattern[str]]) -> str:
    """Also hide in `view` whatever the patterns match in `text`."""
    characters = list(view)
    for pattern in patterns:
        for match in pattern.finditer(text):
            characters[match.start() : match.end()] = HIDDEN * len(match[0])
    return "".join(characters)


def compile_protected(protect: Iterable[Protected]) -> list[re.Pattern[str]]:
    """A string is a whole phrase, in any letter case. A compiled pattern is used as it is."""
    patterns = []
    for item in protect:
        if isinstance(item, str):
            phrase = r"\s+".join(map(re.escape, item.split()))
            before = r"(?<![A-Za-z0-9])" if item[:1].isalnum() else ""
            after = r"(?![A-Za-z0-9])" if item[-1:].isalnum() else ""
            item = re.compile(before + phrase + after, re.IGNORECASE)
        elif not isinstance(item, re.Pattern):
            raise ValueError(f"protect= takes phrases and compiled patterns, not {item!r}.")
        patterns.append(item)
    return patterns
