"""Noticing agents that get nowhere. It lasts for one run, so a decision or a new message starts every count again."""

import json
import threading
from collections import Counter
from collections.abc import Mapping

from langchain_core.messages import AIMessage, ToolMessage

from branchline.errors import ModelError
from branchline.graph.messages import notes
from branchline.language.values import brief

MAX_SAME_FAILURES = 3


class Ruts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # For each agent: its latest request, and why that ends it, if it does. A node's `retry` looks again.
        self._verdicts: dict[str, tuple[str | None, str | None]] = {}
        self._failures: dict[str, Counter[str]] = {}
        # Since something was last done.
        self._handoffs: list[tuple[str, str]] = []
        self._said: set[str] = set()

    def answered(self, agent: str) -> None:
        with self._lock:
            self._failures.pop(agent, None)
            self._handoffs.clear()

    def watch(self, agent: str, request: AIMessage, results: Mapping[str, ToolMessage], to_agent: str | None) -> None:
        """Raises ModelError when this request and its results show a rut."""
        with self._lock:
            if agent not in self._verdicts or self._verdicts[agent][0] != request.id:
                rut = self._repeats(agent, request, results) or self._goes_round(agent, request, results, to_agent)
                self._verdicts[agent] = request.id, rut
            if rut := self._verdicts[agent][1]:
                raise ModelError(rut)

    def _repeats(self, agent: str, request: AIMessage, results: Mapping[str, ToolMessage]) -> str | None:
        before, now = self._failures.get(agent, Counter()), Counter[str]()
        self._failures[agent] = now
        for call in request.tool_calls:
            result = results.get(str(call["id"]))
            if result and result.status == "error" and not notes(result).get("decision"):
                key = json.dumps([call["name"], call["args"]], sort_keys=True)
                now[key] = before[key] + 1
                if now[key] >= MAX_SAME_FAILURES:
                    return (
                        f"the model sent the same failing call {MAX_SAME_FAILURES} times in a row, "
                        f"{call['name']} with {brief(call['args'], 200)}. {result.text}"
                    )
        return None

    def _goes_round(
        self, agent: str, request: AIMessage, results: Mapping[str, ToolMessage], to_agent: str | None
    ) -> str | None:
        worked = [result for result in results.values() if result.status != "error"]
        text = request.text.strip()
        # Agents may also work by talking, as a writer and a critic do, and any other node may change the state.
        if (text and text not in self._said) or any(not (to_agent and "goto" in notes(result)) for result in worked):
            self._handoffs.clear()
        self._said.add(text)
        if to_agent is None:
            return None
        again = (agent, to_agent) in self._handoffs
        self._handoffs.append((agent, to_agent))
        if not again or sum(source == to_agent for source, _ in self._handoffs) < 2:
            return None
        path = " → ".join([self._handoffs[0][0], *(target for _, target in self._handoffs)])
        return (
            f"the agents handed the conversation round twice with nothing done: {path}. "
            "Say in each agent's `system` and `description` when it should answer, or use a stronger model"
        )
