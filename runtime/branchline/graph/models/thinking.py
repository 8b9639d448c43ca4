"""Telling a model's `<think>` blocks from its answer, as the text arrives."""

import re

_OPEN, _CLOSE = "<think>", "</think>"
_TAG = re.compile(f"{_OPEN}|{_CLOSE}")


class ThinkingFilter:
    def __init__(self) -> None:
        self.inside = False
        self._answer: list[str] = []
        self._reasoning: list[str] = []
        # The end of the text so far, while it could still become a tag.
        self._held = ""
        self._thought = False
        self._block_start = 0

    @property
    def answer(self) -> str:
        return "".join(self._answer)

    @property
    def reasoning(self) -> str:
        return "".join(self._reasoning).strip()

    def add(self, piece: str) -> str:
        """The part of this piece that people may see."""
        text, shown = self._held + piece, ""
        while tag := _TAG.search(text):
            shown += self._take(text[: tag.start()])
            text = text[tag.end() :]
            if self._is_text(tag[0]):
                shown += self._take(tag[0])
                continue
            if not self.inside and (tag[0] == _CLOSE or not self.answer.strip()):
                # Some chat templates open the block themselves, so only its end arrives.
                self._reasoning, self._answer, shown = self._reasoning + self._answer, [], ""
            self.inside, self._thought = tag[0] == _OPEN, True
            self._block_start = len(self._reasoning)
        start = text.rfind("<")
        undecided = start >= 0 and any(whole.startswith(text[start:]) for whole in (_OPEN, _CLOSE))
        self._held = text[start:] if undecided else ""
        return shown + self._take(text[: len(text) - len(self._held)])

    def finish(self) -> str:
        held, self._held = self._held, ""
        if self.inside and self._answer:
            # A tag that an answer opens and never closes was part of that answer.
            held, self.inside = _OPEN + "".join(self._reasoning[self._block_start :]) + held, False
            del self._reasoning[self._block_start :]
        return self._take(held)

    def _is_text(self, tag: str) -> bool:
        """An answer may speak of the tags: within a line, in quotes or in code."""
        if self.inside:
            return tag == _OPEN
        before = self.answer
        if not before.strip():
            return False
        if before.count("```") % 2:
            return True
        if tag == _OPEN:
            return not before.endswith("\n")
        opens_a_quote = before[-1] in "`\"'" and before.count(before[-1]) % 2 == 1
        return self._thought or _OPEN in before or before[-1] == " " or opens_a_quote

    def _take(self, text: str) -> str:
        if self.inside:
            self._reasoning.append(text)
            return ""
        if self._thought and not self._answer:
            text = text.lstrip()
        if text:
            self._answer.append(text)
        return text
