"""What the test of a connection reports."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

CheckName = Literal["reply", "tools", "structured"]
# A `doubtful` check worked, and the model made poor use of it.
Outcome = Literal["passed", "doubtful", "failed", "skipped"]

TITLES: dict[CheckName, str] = {
    "reply": "A reply",
    "tools": "A tool call",
    "structured": "A structured answer",
}


class Advice(StrEnum):
    """What to do about a check. The app translates it."""

    VLLM_TOOLS = "Start vLLM with `--enable-auto-tool-choice` and the `--tool-call-parser` for your model."
    LLAMA_TOOLS = "Start llama-server with `--jinja`."
    OTHER_MODEL = "Agents need tools. Choose a model that supports them."
    CALL_AS_TEXT = (
        "The server did not recognise the call. Start llama-server with `--jinja` and a chat template for tools, "
        "or vLLM with the `--tool-call-parser` for your model."
    )
    IGNORES_TOOLS = "Agents need tools. Choose a larger model, or one that was trained to call them."
    IGNORES_RESULTS = "Agents may make up answers. Choose a larger model, or check the server's chat template."
    STRUCTURE = "Routers, `output` lists and `extract` need JSON. Choose a larger model, or a server with JSON mode."
    EXTRA = "If the server objects to one of the further request fields, remove it."


@dataclass(frozen=True)
class Check:
    name: CheckName
    outcome: Outcome
    problem: str = ""
    advice: str = ""
