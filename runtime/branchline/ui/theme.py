"""The colour and the icon that each kind of event keeps everywhere. Components have the same in shared/marks.tsx."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

ASSETS = Path(__file__).parent / "assets"
ICON = ASSETS / "icon.svg"


@dataclass(frozen=True)
class Mark:
    color: Literal["orange", "green", "red", "blue", "gray", "violet"]
    icon: str

    def label(self, markdown: str = "") -> str:
        """The icon and some words in the mark's colour, as Markdown."""
        return f":{self.color}[{f'{self.icon} {markdown}'.strip()}]"

    def badge(self, markdown: str) -> str:
        return f":{self.color}-badge[{self.icon} {markdown}]"


PAUSE = Mark("orange", ":material/pause_circle:")
EFFECT = Mark("green", ":material/bolt:")
ERROR = Mark("red", ":material/error:")
MEMORY = Mark("blue", ":material/bookmark:")
DECISION = Mark("violet", ":material/how_to_reg:")
FORK = Mark("violet", ":material/fork_right:")

STATUS = {
    "paused": PAUSE,
    "failed": ERROR,
    "running": Mark("violet", ":material/play_circle:"),
    "done": Mark("gray", ":material/check_circle:"),
}
