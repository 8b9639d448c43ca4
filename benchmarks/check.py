"""The commands that must feel instant, beside importing LangGraph. Each is a new process."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import peers
from benchmarks.measuring import Result, milliseconds, taking_turns
from branchline.service.programs.folders import examples_folder

IMPORT = "import langgraph.graph"


def _python(*arguments: str | Path) -> Callable[[], float]:
    return lambda: milliseconds(lambda: subprocess.run([sys.executable, *arguments], capture_output=True, check=True))


def commands(folder: Path, scale: float) -> Iterator[Result]:
    (long := folder / "long.yaml").write_text(peers.chain_flow(1000))
    checks = [_python("-m", "branchline", "check", path) for path in (examples_folder() / "hotel.yaml", long)]
    peer, usage, hotel, chain = taking_turns(
        7 if scale >= 1 else 1, _python("-c", IMPORT), _python("-m", "branchline", "--help"), *checks
    )
    yield Result("`check` of the hotel example", "ms", hotel, peer, IMPORT, 1 / 3)
    yield Result("`check` of a 1,000-node flow", "ms", chain, peer, IMPORT)
    yield Result("`--help`", "ms", usage, peer, IMPORT, 1 / 10)
