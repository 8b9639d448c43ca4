"""How long `branchline check` takes, beside importing LangGraph and at its limits: python benchmarks/check.py

Times are processor seconds of a new process, the best of five.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from branchline.service.folders import examples_folder

CHECK = ["-m", "branchline", "check"]


def seconds(*arguments: str) -> float:
    def once() -> float:
        before = os.times()
        subprocess.run([sys.executable, *arguments], capture_output=True, check=False)
        after = os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system

    return min(once() for _ in range(5))


def chain(length: int) -> str:
    nodes = [f'  n{i}: {{type: set, values: {{x: "{{{{ input }}}} {i}"}}, next: n{i + 1}}}' for i in range(length - 1)]
    return "\n".join(["state: {x: string}", "nodes:", *nodes, f"  n{length - 1}: {{type: llm}}"])


def main() -> None:
    print(f"{seconds('-c', 'import langgraph.graph'):.2f} s  import langgraph.graph")
    print(f"{seconds(*CHECK, str(examples_folder() / 'hotel.yaml')):.2f} s  check, the hotel example")
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {"1,000 nodes": chain(1000), "an alias bomb": bomb}.items():
            path = Path(folder, "flow.yaml")
            path.write_text(text)
            print(f"{seconds(*CHECK, str(path)):.2f} s  check, {name}")


if __name__ == "__main__":
    main()
