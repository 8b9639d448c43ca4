import re
import runpy
from pathlib import Path

from branchline.language.checks import check_file

ROOT = Path(__file__).parents[2]


def test_the_reference_is_current():
    page = runpy.run_path(str(ROOT / "scripts" / "reference.py"))["page"]()
    assert (ROOT / "docs" / "reference.md").read_text(encoding="utf-8") == page, "run python scripts/reference.py"


def test_every_example_in_the_guide_passes_check(write):
    guide = (ROOT / "docs" / "flows.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```yaml\n(.*?)```", guide, re.DOTALL)
    files = [write(block, re.match(r"# (\S+)\n", block)[1]) for block in blocks]
    assert len(files) >= 5
    assert [str(problem) for file in files for problem in check_file(file)] == []
