"""The `result` body: a template."""

from collections.abc import Callable
from typing import Any

from branchline.graph.bodies import BodyCode
from branchline.language.bodies import ResultBody
from branchline.language.templates import render


class ResultCode(BodyCode[ResultBody]):
    def prepare(self) -> Callable[[], Any]:
        result = render(self.body.value, self.scope)
        return lambda: result


CODE = ResultCode
