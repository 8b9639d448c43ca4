"""The marks that Streamlit's own widgets show. Components have these, and the rest, in shared/marks.tsx."""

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


ERROR = Mark("red", ":material/error:")
FORK = Mark("violet", ":material/fork_right:")
