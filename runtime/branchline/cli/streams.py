"""Keeps standard output for the command's answer, whatever a flow's code prints."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO


@contextmanager
def answering(*, for_good: bool) -> Iterator[TextIO]:
    """Gives the stream for the answer. A command may point `sys.stdout` elsewhere, and need not put it back.

    `for_good` is for a process that is ours. There, child processes and C libraries write to standard error too,
    and so do exit handlers and abandoned tools once the command has ended.
    """
    before = sys.stdout
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if for_good:
        # A window's process may have no streams at all.
        with suppress(AttributeError, OSError):
            sys.stdout = _moved_aside(sys.stdout, sys.stderr.fileno())
    answers = sys.stdout
    try:
        yield answers
    finally:
        sys.stdout = sys.stderr if for_good else before
        if answers is not before:
            # The reader may have left, as `head` does.
            with suppress(OSError):
                answers.close()


def _moved_aside(stream: TextIO, replacement: int) -> TextIO:
    stream.flush()
    # Children do not inherit the copy, so one that lives on cannot keep the caller's pipe open.
    copy = os.dup(stream.fileno())
    os.dup2(replacement, stream.fileno())
    return os.fdopen(copy, "w", encoding="utf-8", errors="replace")
