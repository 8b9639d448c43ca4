"""What the frame's component is shown with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cookie:
    name: str
    value: str
    lasting: bool


@dataclass(frozen=True)
class FrameProps:
    cookies: list[Cookie]
