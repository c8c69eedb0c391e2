"""`superopt.compile`: a function that is given as MLIR."""

from typing import Any, Unpack

from superopt import _arrays
from superopt._function import Function, Specialization
from superopt._options import Options
from superopt._program import Program, with_target


class Compiled(Function):
    def __init__(self, source: str, options: Options) -> None:
        super().__init__(options)
        self._source = source
        self._program = Program(source, options)
        self._was_called = False

    def __call__(self, *arguments: Any, out: Any = None) -> Any:
        if not self._was_called:
            self._check_database()
            self._was_called = True
        return self._program(*arguments, out=out)

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self._source, self._options)

    def _specialize(self, *arguments: Any) -> Specialization:
        if not arguments:
            return Specialization(self._source, self._program.options, ())
        device = "cuda" if "cuda" in map(_arrays.device_of, arguments) else "cpu"
        parameters = self._program.native().parameters()
        if len(arguments) != len(parameters):
            raise TypeError(
                f"the function takes {len(parameters)} arguments, not {len(arguments)}"
            )
        copies = []
        for x, (name, is_scalar) in zip(arguments, parameters, strict=True):
            copy = _arrays.to_numpy(x)
            if is_scalar or not hasattr(x, "dtype"):
                copy = copy.astype(_arrays.dtype_named(name), casting="same_kind")
            copies.append(copy[()] if is_scalar else copy)
        options = with_target(self._options, device)
        return Specialization(self._source, options, tuple(copies))

    def _forget(self) -> None:
        self._program = Program(self._source, self._options)


def compile(source: str, /, **options: Unpack[Options]) -> Compiled:
    """Compiles the function `entry` (by default `main`) of the MLIR text `source`.

    Call the result with an array for each tensor or memref, and a number for each
    scalar. It writes memrefs in place, and returns None, one result or a tuple;
    `out` takes arrays for the results. Without a `target`, the function is compiled
    for the CPU now, and for a GPU when it first gets arrays that are on one.
    """
    if not isinstance(source, str):
        raise TypeError(f"the source must be MLIR text, not {type(source).__name__}")
    function = Compiled(source, options)
    # Errors in the source belong to this call.
    function._program.native()
    return function
