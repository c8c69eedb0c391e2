"""A row's inputs, its true result, and the error that its numerics allow."""

import math
from collections.abc import Sequence

from .machine import Machine
from .ops import Array, InOrder, Ops
from .rows import Row

# The distance from 1 to the next float, and the least normal float.
FORMATS = {
    "f16": (2.0**-10, 2.0**-14),
    "bf16": (2.0**-7, 2.0**-126),
    "f32": (2.0**-23, 2.0**-126),
    "f64": (2.0**-52, 2.0**-1022),
}
# How many draws measure the source's error, if the result is small.
DRAWS = 8
SMALL = 256


def draw_inputs(machine: Machine, row: Row, seed: int = 0) -> list[Array]:
    inputs = []
    for index, operand in enumerate(row.operands()[:-1]):
        values = machine.draw(operand.shape, operand.bounds, seed=16 * seed + index)
        if index in row.formula.weights:
            values /= math.sqrt(operand.shape[-2])
        if row.formula.positive:
            values = machine.xp.exp(values)
        inputs.append(machine.narrow(values, operand.element))
    return inputs


def norm(values: Array) -> float:
    return math.sqrt(float((values * values).sum()))


def measure_source_error(machine: Machine, row: Row, draws: int) -> float:
    """Relative and by norm, with the sums taken in order."""
    squares = 0.0
    for seed in range(draws):
        inputs = draw_inputs(machine, row, seed)
        true = row.formula.arrays(Ops(machine.xp), *map(machine.widen, inputs))
        source = machine.widen(row.formula.arrays(InOrder(machine.xp), *inputs))
        squares += (norm(source - true) / norm(true)) ** 2
    return math.sqrt(squares / draws)


class Reference:
    """A row's formula in float64.

    The allowances are never more than the numerics' definition gives. Its leeway
    for an inaccurate source is left out, except in a wide sum without a budget.
    """

    def __init__(self, machine: Machine, row: Row, inputs: Sequence[Array]) -> None:
        self.machine = machine
        xp = Ops(machine.xp)
        self.values = row.formula.arrays(xp, *map(machine.widen, inputs))
        size, count = abs(self.values), math.prod(self.values.shape)
        numerics, element = row.numerics(), row.operands()[-1].element
        rtol, atol = (float(numerics.get(key, 0)) for key in ("rtol", "atol"))
        if rtol or atol:
            self.allowance = atol + rtol * size
        else:
            epsilon, least = FORMATS[element]
            binade = xp.exp2(xp.floor(xp.log2(size.clip(min=least))))
            self.allowance = 4 * epsilon * binade
        self.norm_allowance = math.inf
        if not row.formula.summed:
            return

        if not rtol and not atol:
            rtol = norm(self.allowance) / norm(size)
            if element == "f32":
                draws = DRAWS if count < SMALL else 1
                rtol = max(rtol, 4 * measure_source_error(machine, row, draws))
        self.norm_allowance = atol * math.sqrt(count) + rtol * norm(size)
        # A column vector is one row.
        rows = size.reshape(1, -1) if size.shape[-1] == 1 else size
        rms = xp.sqrt(xp.row_sum(rows * rows) / rows.shape[-1])
        self.allowance = atol + rtol * (size + 8 * rms)

    def error_share(self, output: Array) -> float:
        output = self.machine.widen(output)
        if output.shape != self.values.shape:
            return math.inf
        error = abs(output - self.values)
        share = float((error / self.allowance).max())
        if math.isnan(share):
            return math.inf
        return max(share, norm(error) / self.norm_allowance)
