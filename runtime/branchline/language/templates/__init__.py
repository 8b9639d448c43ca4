"""Templates: Jinja's syntax and parser, evaluated here on plain data with a budget.

No Python is generated and no attribute is ever read, so there is no sandbox to escape from.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from branchline.errors import InvalidValue, TemplateError
from branchline.language.templates.evaluation import Evaluation
from branchline.language.templates.syntax import Parsed, is_template, parse, parse_condition
from branchline.language.templates.work import as_text
from branchline.language.values import brief, plain

__all__ = ["as_text", "holds", "is_template", "names_in", "names_in_condition", "render", "render_text"]

Scope = Mapping[str, Any]


def render(value: Any, scope: Scope) -> Any:
    """Fill in every text inside `value`. A text that is exactly one expression keeps the expression's type."""
    if isinstance(value, list):
        return [render(item, scope) for item in value]
    if isinstance(value, dict):
        return {key: render(item, scope) for key, item in value.items()}
    if not isinstance(value, str) or not is_template(value):
        return value
    with _blaming(value):
        return _result(parse(value), scope)


def render_text(text: str, scope: Scope) -> str:
    return as_text(render(text, scope))


def holds(condition: str, scope: Scope) -> bool:
    """Judge a bare expression. Null, false, zero and anything empty do not hold."""
    with _blaming(condition):
        return bool(Evaluation(scope).value(parse_condition(condition).body[0]))


def names_in(value: Any) -> set[str]:
    """The names that the templates inside `value` take from their scope."""
    if isinstance(value, list | dict):
        return {name for item in (value.values() if isinstance(value, dict) else value) for name in names_in(item)}
    return {use.name for use in parse(value).uses} if isinstance(value, str) and is_template(value) else set()


def names_in_condition(condition: str) -> set[str]:
    return {use.name for use in parse_condition(condition).uses}


def _result(parsed: Parsed, scope: Scope) -> Any:
    evaluation = Evaluation(scope)
    if parsed.expression is None:
        return plain(evaluation.text(parsed.body))
    return plain(evaluation.work.weighed(evaluation.value(parsed.expression)))


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except (TemplateError, InvalidValue) as error:
        raise TemplateError(f"{error} (in {brief(source, 80)})") from None
    except RecursionError:
        raise TemplateError(f"nested too deeply (in {brief(source, 80)})") from None
