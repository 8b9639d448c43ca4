"""Flows, ready to run: read from today's file or from a pinned version, and compiled once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph

from branchline.graph.compiler import build_graph
from branchline.graph.plan import Plan
from branchline.language.flow import LoadedFlow
from branchline.language.loading import load_source
from branchline.storage import versions
from branchline.storage.database import Database
from branchline.storage.recent import Recent


@dataclass
class Program:
    loaded: LoadedFlow
    saver: BaseCheckpointSaver[str]

    @property
    def version(self) -> str:
        return self.loaded.source.version

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.loaded)

    @cached_property
    def graph(self) -> CompiledStateGraph[Any, Any, Any, Any]:
        return build_graph(self.plan).compile(checkpointer=self.saver, name=self.loaded.source.id)


class Programs:
    def __init__(self, db: Database, saver: BaseCheckpointSaver[str]) -> None:
        self._db, self._saver = db, saver
        self._recent: Recent[str, Program] = Recent(32)

    def pin(self, loaded: LoadedFlow) -> Program:
        def make() -> Program:
            versions.pin(self._db, loaded.source)
            return Program(loaded, self._saver)

        return self._recent.get(loaded.source.version, make)

    def at(self, version: str) -> Program:
        return self._recent.get(version, lambda: Program(load_source(versions.pinned(self._db, version)), self._saver))
