"""Showing text from users, models, tools and files as text.

Streamlit reads labels, captions, alerts and toasts as Markdown, with images, links, colours and formulas.
"""

import json
import re

import streamlit as st

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def escape(value: object) -> str:
    """Markdown that shows exactly this text. Use it for any outside text in a label, caption, alert or toast."""
    lines = (_PUNCTUATION.sub(r"\\\g<0>", line.strip()) for line in str(value).splitlines())
    return "  \n".join(lines)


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
