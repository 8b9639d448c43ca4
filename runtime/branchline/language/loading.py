"""Loading a flow that can run. Every function here raises FlowError, and none runs the flow's code."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath

from branchline.language.assembly import Assembly
from branchline.language.checks import examine
from branchline.language.files import read_text
from branchline.language.flow import FlowSource, LoadedFlow
from branchline.language.problems import FlowError, file_problem, has_errors

__all__ = ["FlowError", "load_file", "load_source", "load_text"]


def load_file(path: str | Path, before_reading: Callable[[Path], None] = lambda _: None) -> LoadedFlow:
    """`before_reading` hears of each file that the outcome rests on, also of one that is missing."""
    before_reading(Path(path))
    return _runnable(examine(read_text(Path(path)), path, before_reading))


def load_text(text: str, path: str | Path) -> LoadedFlow:
    """Load `text` as if it were saved at `path`. Subflows come from disk."""
    return _runnable(examine(text, path))


def load_source(source: FlowSource) -> LoadedFlow:
    """Load pinned text. It was checked when it was pinned, and a newer release's checks must not strand a thread."""

    def fetch(file: PurePosixPath) -> str:
        if str(file) not in source.texts:
            raise FlowError([file_problem(file, "its text was not stored")])
        return source.texts[str(file)]

    return _runnable(Assembly(source.path.parent, source.path, fetch(PurePosixPath(source.path.name)), fetch, None))


def _runnable(assembly: Assembly) -> LoadedFlow:
    if assembly.flow is None or has_errors(assembly.problems):
        raise FlowError(assembly.problems)
    return assembly.flow
