"""What NumPy's dispatch protocols do with a stand-in for an array or a number."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from superopt._trace.context import HANDLERS, current
from superopt._trace.locations import refusal


def dispatch(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    name = f"{getattr(function, '__module__', 'numpy')}.{function.__name__}"
    if function not in HANDLERS:
        raise refusal(f"{name} is not supported")
    handler = HANDLERS[function]
    out = keywords.pop("out", None)
    if keywords.get("device") is None:
        keywords.pop("device", None)
    try:
        inspect.signature(handler).bind(*arguments, **keywords)
    except TypeError as error:
        raise refusal(f"this form of {name} is not supported: {error}") from None
    result = handler(*arguments, **keywords)
    return result if out is None else HANDLERS["deliver"](result, out)


class Symbolic:
    def __init__(self) -> None:
        self._trace = current()

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any
    ) -> Any:
        if ufunc.signature:
            return dispatch(ufunc, *inputs, **keywords)
        if method not in HANDLERS:
            raise refusal(f"numpy.{ufunc.__name__}.{method} is not supported")
        return HANDLERS[method](ufunc, *inputs, **keywords)

    def __array_function__(
        self,
        function: Callable[..., Any],
        types: object,
        arguments: Sequence[Any],
        keywords: dict[str, Any],
    ) -> Any:
        return dispatch(function, *arguments, **keywords)

    def _apply_vectorized(self, ufunc: Any, arguments: Sequence[Any], out: Any) -> Any:
        return HANDLERS["vectorized"](ufunc, arguments, out)
