"""Measures Branchline beside plain LangGraph and its dev server, at the usual size and at ten times it."""

import argparse
import compileall
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import branchline
from benchmarks import check, clicks, design, engine, feed, memory, servers, starting
from benchmarks.measuring import Result

Benchmark = Callable[[Path, float], Iterator[Result]]
QUICK_SCALE = 0.05
SCALES = {"usual": 1, "tenfold": 10}
SIZED: dict[str, Benchmark] = {
    "steps": engine.steps,
    "chat": engine.chat,
    "timeline": engine.timeline,
    "inbox": engine.inbox,
    "click": clicks.click,
}
# These have no size, or compare two sizes themselves.
ONCE: dict[str, Benchmark] = {
    "approval": servers.approval,
    "start": starting.start,
    "memory": memory.growth,
    "check": check.commands,
    "design": design.edits,
    "feed": feed.changes,
}


def _row(result: Result) -> str:
    missing = "not run" if result.peer_name else ""
    peer = missing if result.peer is None else f"{_figure(result.peer)} ({result.peer_name})"
    goal = "" if result.met is None else f"{_times(result.at_most or 0)}: {'met' if result.met else '**missed**'}"
    ratio = "" if result.ratio is None else _times(result.ratio)
    return f"| {result.work} | {result.unit} | {_figure(result.ours)} | {peer} | {ratio} | {goal} |"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def _times(ratio: float) -> str:
    return f"{ratio:.3g}x" if ratio >= 0.6 else f"1/{_figure(1 / ratio)}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--json", action="store_true", help="Print one JSON document.")
    parser.add_argument("--quick", action="store_true", help="Small sizes, with no goals and no designer.")
    parser.add_argument("--size", choices=SCALES, help="Only this size. Default: both.")
    parser.add_argument("--only", nargs="+", choices=[*SIZED, *ONCE], help="Run only these.")
    options = parser.parse_args()
    scales = [QUICK_SCALE] if options.quick else [SCALES[options.size]] if options.size else SCALES.values()
    plan = [(name, work, scale) for scale in scales for name, work in (SIZED if scale > 1 else SIZED | ONCE).items()]
    results = []
    wanted = options.only or [name for name in SIZED | ONCE if not (options.quick and name == "design")]
    # As in an installed copy, whatever PYTHONDONTWRITEBYTECODE says.
    compileall.compile_dir(Path(branchline.__file__).parent, quiet=2)
    table = sys.stderr if options.json else sys.stdout
    print("| work | unit | ours | peer | ours / peer | goal |\n|---|---|---|---|---|---|", file=table)
    for name, work, scale in plan:
        if name in wanted:
            with tempfile.TemporaryDirectory() as folder:
                for measured in work(Path(folder), scale):
                    result = replace(measured, at_most=None) if options.quick else measured
                    print(_row(result), file=table, flush=True)
                    results.append(asdict(result) | {"benchmark": name, "ratio": result.ratio, "met": result.met})
    if options.json:
        print(json.dumps({"results": results}, indent=2))


main()
