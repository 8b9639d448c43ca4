"""Showing text from users, models, tools and files as text.

Streamlit reads labels, captions, alerts and toasts as Markdown, with images, links, colours and formulas.
"""

import json
import re

import streamlit as st

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, :emoji:, :material/icons: and arrows are found after the escapes are gone, so an empty span splits them.
_SPLIT_POINTS = re.compile(r"(?<=:)(?=//|[\w/+-]+:)|(?<=www)(?=\.)|(?<=\w@)|(?<=[-<>~])(?=[->=](?:\s|>\s|>?$))", re.I)
_EMPTY_SPAN = ":gray[]"


def escape(value: object) -> str:
    """Markdown that shows exactly this text. Use it for any outside text in a label, caption, alert or toast."""
    return "  \n".join(_escape_line(line.strip()) for line in str(value).splitlines())


def _escape_line(line: str) -> str:
    return _EMPTY_SPAN.join(_PUNCTUATION.sub(r"\\\g<0>", part) for part in _SPLIT_POINTS.split(line))


def show(value: object) -> None:
    """Show text, wrapped and with its line breaks, or any other value as JSON."""
    if isinstance(value, str):
        st.text(value)
    else:
        st.code(json.dumps(value, ensure_ascii=False, indent=2, default=str), language="json", wrap_lines=True)


def shorten(value: object, limit: int = 60) -> str:
    """One line of at most `limit` characters. Not escaped."""
    line = " ".join(str(value).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
