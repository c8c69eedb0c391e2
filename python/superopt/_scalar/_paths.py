"""Control flow as data: every path is computed, and selects choose where paths meet.

No op can trap, so that is safe. It leaves code that the optimizer can approximate as a
whole, and that the back end can vectorize.
"""

from __future__ import annotations

import functools
import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from superopt._scalar._objects import Variable, choose
from superopt._scalar._values import BOOL, Value, constant


@dataclass(eq=False, repr=False)
class Path:
    """The elements for which `parent` is taken and `condition` is `sense`."""

    parent: Path | None = None
    condition: Value | None = None
    sense: bool = True
    #: Divided at each branch, so that a sum tells when all arms have met again.
    share: Fraction = Fraction(1)
    #: From the function's entry to this one.
    lineage: tuple[Path, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.lineage = (*(self.parent.lineage if self.parent else ()), self)

    def split(self, condition: Value) -> tuple[Path, Path]:
        half = self.share / 2
        return Path(self, condition, True, half), Path(self, condition, False, half)

    def is_taken(self, given: Path) -> Value:
        """The condition for this path, among the elements on an earlier one."""
        steps = self.lineage[len(given.lineage) :]
        terms = [s.condition if s.sense else ~s.condition for s in steps if s.condition]
        return functools.reduce(operator.and_, terms) if terms else constant(True, BOOL)


@dataclass
class State:
    path: Path
    #: Those of all calls in progress. One that may be unassigned is absent.
    variables: dict[Variable, Any]
    stack: list[Any]

    def fork(self, path: Path) -> State:
        return State(path, dict(self.variables), list(self.stack))


def _fork_of(states: Sequence[State]) -> Path:
    """The last path that all have in common."""
    levels = zip(*(state.path.lineage for state in states), strict=False)
    shared: list[Path] = [level[0] for level in levels if len(set(level)) == 1]
    return shared[-1]


def _merge_two(first: State, second: State) -> State:
    fork = _fork_of([first, second])
    if first.path.parent is not fork or not first.path.sense:
        first, second = second, first
    condition = first.path.is_taken(fork)
    variables = {
        key: choose(condition, item, second.variables[key])
        for key, item in first.variables.items()
        if key in second.variables
    }
    pairs = zip(first.stack, second.stack, strict=True)
    stack = [choose(condition, *pair) for pair in pairs]
    share = first.path.share + second.path.share
    if share == fork.share:
        return State(fork, variables, stack)
    either = condition | second.path.is_taken(fork)
    return State(Path(fork, either, True, share), variables, stack)


def merge(states: Sequence[State]) -> State:
    """Those that parted last meet first, which keeps the conditions short."""
    if len(states) == 1:
        return states[0]
    at: dict[Path, list[State]] = defaultdict(list)
    for state in states:
        at[state.path].append(state)
    while True:
        path = max(at, key=lambda each: len(each.lineage))
        state = functools.reduce(_merge_two, at.pop(path))
        if not at:
            return state
        assert path.parent
        at[path.parent].append(state)
