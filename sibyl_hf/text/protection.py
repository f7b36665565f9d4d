"""Hide protected spans from a transform.

A transform looks for its candidates in a view of the text, of the same length, in which each
protected character is `HIDDEN`. It therefore cannot find one inside a URL or a protected phrase.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from sibyl_hf.text.edits import splice
from sibyl_hf.text.words import HIDDEN, Edit

Protected = str | re.Pattern[str]

_LONGEST_TAG = 2000
"""A stray "<" costs no more than a search of this many characters."""
_COMMON_DOMAINS = "com|org|net|edu|gov|io|co|ly|info|biz|dev|app|ai|tv|eu|uk|de|fr|ca|au|nl|ru|jp|cn|br|ch|nz"
_IN_URL = r'[^\s<>"]'
_AFTER_AN_ADDRESS = ".,;:!?)]'"
"""At the end of an address, these belong to the sentence."""

_TAG = re.compile(rf"<[a-zA-Z/!][^<>]{{0,{_LONGEST_TAG}}}>")
_TAG_WITH_A_WORD = re.compile(rf"<[a-zA-Z/!][^<>]{{0,{_LONGEST_TAG}}}? [^ <>=]+ ")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]\w{1,30});|#\d{1,7};")
"""As in "&#39;", "&#x27;" and "&amp;". Some datasets have lost the ampersand of the first."""

# An address is found by the mark in its middle, since `re` finds a literal much faster than a choice of openings.
_FROM_AT_SIGN = re.compile(r"@\w[\w.-]*(?<![.-])")
_FROM_SCHEME = re.compile(rf"://{_IN_URL}*")
_AFTER_WWW = rf"(?<=\b[wW]{{3}}\.){_IN_URL}+"
_AFTER_HOST = rf"(?<=\w\.)(?:(?:{_COMMON_DOMAINS})\b|[a-z]{{2,6}}/){_IN_URL}*"  # "Example.com", or "example.xyz/"
_FROM_DOT = re.compile(rf"\.(?:{_AFTER_WWW}|{_AFTER_HOST})")
_BEFORE_THE_MARK = re.compile(r"[\w.+%-]+")


def _blank(match: re.Match[str]) -> str:
    return HIDDEN * len(match[0])


def _hide_addresses(text: str, from_mark: re.Pattern[str]) -> str:
    """Hide each match, and the scheme, host or mailbox that leads up to it."""
    edits = []
    done = 0
    for match in from_mark.finditer(text):
        backwards = text[done : match.start()][::-1]
        lead = _BEFORE_THE_MARK.match(backwards)
        start = match.start() - len(lead[0]) if lead else match.start()
        done = match.start() + len(match[0].rstrip(_AFTER_AN_ADDRESS))
        edits.append((start, done, HIDDEN * (done - start)))
    return splice(text, edits) if edits else text


def hide_markup(text: str) -> str:
    """Hide HTML tags."""
    return _TAG.sub(_blank, text) if "<" in text else text


def has_words_in_markup(text: str) -> bool:
    """Whether a tag may hold a word between two spaces, as `<img alt="a small dog">` does and `<br />` does not."""
    return _TAG_WITH_A_WORD.search(text) is not None


def hide_defaults(text: str) -> str:
    """Hide markup, entities, URLs, addresses and @handles.

    Examples:
        >>> hide_defaults("Ask @ann, or see example.com.").replace(HIDDEN, "#")
        'Ask ####, or see ###########.'
    """
    # Looking for one character is far quicker than running a pattern, and most texts have none of these.
    text = hide_markup(text)
    if ";" in text and ("#" in text or "&" in text):
        text = _ENTITY.sub(_blank, text)
    if ":" in text:
        text = _hide_addresses(text, _FROM_SCHEME)
    if "@" in text:
        text = _hide_addresses(text, _FROM_AT_SIGN)
    return _hide_addresses(text, _FROM_DOT) if _FROM_DOT.search(text) else text


def hide(text: str, view: str, patterns: Iterable[re.Pattern[str]]) -> str:
    """Also hide in `view` whatever the patterns match in `text`."""
    characters = list(view)
    for pattern in patterns:
        for match in pattern.finditer(text):
            characters[match.start() : match.end()] = HIDDEN * len(match[0])
    return "".join(characters)


def touches_hidden(view: str, edit: Edit) -> bool:
    """Whether an edit would replace a hidden character, or put something between two of them."""
    start, end, _ = edit
    if start == end:
        return view[start - 1 : end + 1] == HIDDEN * 2
    return HIDDEN in view[start:end]


def compile_protected(protect: Iterable[Protected]) -> list[re.Pattern[str]]:
    """A string is a whole phrase, in any letter case. A compiled pattern is used as it is."""
    patterns = []
    for item in protect:
        if isinstance(item, str):
            patterns.append(_whole_phrase(item))
        elif isinstance(item, re.Pattern):
            patterns.append(item)
        else:
            raise ValueError(f"protect= takes phrases and compiled patterns, not {item!r}.")
    return patterns


def _whole_phrase(phrase: str) -> re.Pattern[str]:
    # Only ASCII letters count as more of the same word, so that a phrase is found in a script without spaces too.
    before = r"(?<![A-Za-z0-9])" if phrase[:1].isalnum() else ""
    after = r"(?![A-Za-z0-9])" if phrase[-1:].isalnum() else ""
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(before + words + after, re.IGNORECASE)
