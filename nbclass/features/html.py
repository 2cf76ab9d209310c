"""What an HTML mail shows its reader.

Tags are matched, and no tree is built. A conforming parser takes quadratic time on deep nesting,
and anyone may send mail.
"""

import re
from collections import defaultdict
from html import unescape
from typing import NamedTuple

# A quoted value may hold `>`. Whatever is left open runs to the end, so nothing is scanned twice.
_ATTRIBUTES = r"""(?:[^>=]++|=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|=)*+>?"""
_UNSHOWN = re.compile(
    r"<(?:!--(?:-?>|.*?(?:--!?>|\Z))|(style|script|title)\b.*?(?:</\1[^>]*+>?|\Z)|[!?][^>]*+>?)",
    re.DOTALL | re.IGNORECASE,
)
_TAG = re.compile(rf"<(/?)([a-zA-Z][^\s/>]*+)({_ATTRIBUTES})")
_ANY_TAG = re.compile(rf"</?[a-zA-Z]{_ATTRIBUTES}")
# Only these part words: spam splits its words with the others.
_BLOCK = re.compile(
    r"</?(?ai:t[dhr]|br|p|div|table|li|[ou]l|d[dlt]|h[r1-6]|center|blockquote|pre|body|form|option"
    rf"|select|input|textarea|button|section|article|header|footer|address)\b{_ATTRIBUTES}"
)
_ATTRIBUTE = re.compile(r"""([^\s=/>]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+))?""")
_HIDING = [r"display\s*+:\s*+none", r"visibility\s*+:\s*+hidden", r"opacity\s*+:\s*+0(?![.\d])"]
_HIDING_STYLE = re.compile("|".join(_HIDING))
# Layouts give a container this size and its children another, so it hides only its own text.
_TINY = re.compile(r"font-size\s*+:\s*+(?:0|1p[xt])(?![.\d])")
# Searched for one at a time, since a pattern that starts with a literal is ten times as fast.
_CUES = [_TINY, *map(re.compile, [*_HIDING, r"hidden(?<=\shidden)"])]
_NAME = re.compile(r"[< ]((?<=<)[a-z]++|[a-z]++(?==))")
_SPLIT_WORD = re.compile(r"\0(?<=[a-z]\0)\0*+[a-z]")
_LONG_NUMBER = re.compile(r"&#(x?)0*+([0-9a-f]{0,8})[0-9]*+", re.IGNORECASE)

SURVEYED = 8_000  # characters of source, within which nearly every kind of tag has turned up


class Page(NamedTuple):
    text: str
    tricks: list[str]  # how it differs from its source, beyond what layout needs
    tags: list[str]  # the names of its first elements and their attributes


def render(source: str) -> Page:
    """The visible text.

    >>> render("<p>Vi<b></b>ag<span style='display:none'>xx</span>ra<br>caf&eacute;")
    Page(text='Viagra café', tricks=['hidden', 'split'], tags=['p', 'b', 'span', 'style', 'br'])
    """
    shown, tricks = _UNSHOWN.sub("\0", source.replace("\0", "")), []
    lower = shown.lower()
    if any(cue.search(lower) for cue in _CUES):
        shown, whole = _without_hidden(shown), shown
        tricks += ["hidden"] * (shown != whole)
    text = _ANY_TAG.sub("\0", _BLOCK.sub(" ", shown))
    tricks += ["split"] * bool(_SPLIT_WORD.search(text))
    text = text.replace("\0", "")
    if "&" in text:
        text = text.replace("&nbsp;", " ")
        text = unescape(_LONG_NUMBER.sub(r"&#\1\2", text) if "&#" in text else text)
    return Page(
        " ".join(text.split()), tricks, list(dict.fromkeys(_NAME.findall(lower, 0, SURVEYED)))
    )


def _without_hidden(source: str) -> str:
    """Drop the elements that a style hides. One that is never closed hides nothing."""
    pieces = _TAG.split(source)
    kept = [pieces[0]]
    opened = defaultdict[str, list[int | None]](list)  # where each hidden one began, among `kept`
    for slash, name, attributes, text in zip(*(pieces[i::4] for i in range(1, 5)), strict=True):
        starts, values = opened[name.lower()], dict(_ATTRIBUTE.findall(attributes.lower()))
        style = values.get("style", "")
        if not slash:
            starts.append(len(kept) if "hidden" in values or _HIDING_STYLE.search(style) else None)
        elif starts and (start := starts.pop()) is not None:
            del kept[start:]
            kept.append("\0" + text)
            continue
        tiny = text.strip() and _TINY.search(style)
        kept.append(f"<{slash}{name}{attributes}{'' if tiny else text}")
    return "".join(kept)
