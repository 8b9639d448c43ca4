"""Flows, ready to run: read from today's file or from a pinned version, and compiled once."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph

from branchline.graph.compiler import build_graph
from branchline.graph.langgraph_compat import allow_skipping
from branchline.graph.plan import Plan
from branchline.language.files import read_text
from branchline.language.flow import LoadedFlow
from branchline.language.loading import FlowError, load_file, load_source
from branchline.language.safeguards import Gaps
from branchline.storage import versions
from branchline.storage.database import Database
from branchline.storage.recent import Recent


@dataclass
class Program:
    version: str
    loaded: LoadedFlow
    saver: BaseCheckpointSaver[str]

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.loaded)

    @cached_property
    def graph(self) -> CompiledStateGraph[Any, Any, Any, Any]:
        graph = build_graph(self.plan).compile(checkpointer=self.saver, name=self.loaded.source.id)
        allow_skipping(graph)
        return graph


class Programs:
    def __init__(self, db: Database, saver: BaseCheckpointSaver[str], flows: Path) -> None:
        self._db, self._saver, self._flows = db, saver, flows
        self._recent: Recent[str, Program] = Recent(32)
        self._checked: Recent[Path, LoadedFlow] = Recent(32)
        self._gaps: Recent[tuple[str, str], Gaps] = Recent(32)

    def gaps(self, old: LoadedFlow, today: LoadedFlow) -> Gaps:
        return self._gaps.get((old.source.version, today.source.version), lambda: Gaps(old, today))

    def read(self, path: Path) -> LoadedFlow:
        """The file as it is now. It is checked again only when its text, or a subflow's, has changed."""
        known = self._checked.get(path.absolute(), lambda: load_file(path))
        with suppress(FlowError):
            if all(read_text(path.parent / name) == text for name, text in known.source.texts.items()):
                return known
        return self._checked.put(path.absolute(), load_file(path))

    def pin(self, loaded: LoadedFlow) -> Program:
        def make() -> Program:
            versions.pin(self._db, loaded.source)
            return Program(loaded.source.version, loaded, self._saver)

        return self._recent.get(loaded.source.version, make)

    def at(self, version: str) -> Program:
        def make() -> Program:
            source = versions.pinned(self._db, version)
            # The project has moved, or the database has come from another machine.
            if not source.path.parent.is_dir():
                source = replace(source, path=self._flows / source.path.name)
            return Program(version, load_source(source), self._saver)

        return self._recent.get(version, make)
