"""Problems as text: for a person, for an editor, and for GitHub's annotations."""

import unicodedata

from branchline.language.problems import Problem

_SOURCE_WIDTH = 100


def one_line(problem: Problem) -> str:
    return " ".join(f"{problem} {problem.hint}".strip().splitlines())


def with_source(problem: Problem) -> str:
    """The problem, its line of the file, and carets under the fault."""
    if not problem.source.strip():
        return one_line(problem)
    line, start = problem.source.replace("\t", " "), problem.column - 1
    end = problem.end_column - 1 if problem.end_line == problem.line else len(line)
    skipped = max(start - _SOURCE_WIDTH // 2, 0) if len(line) > _SOURCE_WIDTH else 0
    shown = line[skipped : skipped + _SOURCE_WIDTH]
    carets = " " * _width(shown[: start - skipped]) + "^" * max(_width(shown[start - skipped : end - skipped]), 1)
    return f"{problem}\n{problem.line:>5} | {shown}\n      | {carets} {problem.hint}".rstrip()


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def github_annotation(problem: Problem) -> str:
    place: dict[str, object] = {"file": problem.file.replace("\\", "/"), "line": problem.line}
    # GitHub takes columns only within one line.
    if problem.end_line == problem.line:
        place |= {"col": problem.column, "endColumn": problem.end_column}
    else:
        place["endLine"] = problem.end_line
    properties = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in {**place, "title": problem.code}.items()
    )
    return f"::{problem.severity} {properties}::" + _escaped(f"{problem.message}\n{problem.hint}".strip())


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
