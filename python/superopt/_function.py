"""What the results of `vectorize`, `jit` and `compile` have in common."""

import os
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from superopt._options import Options
from superopt._program import warn

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from superopt._report import Report
    from superopt._tune import Tuning


@dataclass(frozen=True)
class Specialization:
    """The MLIR that one call runs, and the arguments that its entry gets."""

    source: str
    options: Options
    arguments: tuple[Any, ...]
    #: The user's Python, if there is any.
    python: str | None = None


class Function(ABC):
    def __init__(self, options: Options) -> None:
        self._options = options

    def report(
        self, /, *arguments: Any, target: str | None = None, **keywords: Any
    ) -> "Report":
        """Compiles for `arguments`, or as for the latest call, and tells how it went.

        Nothing runs, so a named `target` such as "sm_90a" needs no hardware.
        """
        from superopt._report import report

        name = getattr(self, "__name__", "")
        specialization = self._specialize_call(arguments, keywords)
        self._check_database()
        return report(specialization, target, name)

    def tune(
        self,
        /,
        *arguments: Any,
        trials: int = 128,
        executor: "Executor | None" = None,
        shards: int | None = None,
        **keywords: Any,
    ) -> "Tuning":
        """Measures `trials` candidates on copies of `arguments`, and keeps the fastest.

        Later calls use it, and so do later processes if the function has a `db`. With
        an `executor` the search is cut into `shards` tasks, by default one for each 32
        trials, and their best are compared with the untuned choice on this machine.
        """
        from superopt._tune import tune

        call = self._specialize_call(arguments, keywords)
        return tune(self, call, trials, executor, shards)

    def _check_database(self) -> None:
        """For code that is about to be used. Before that, `tune` may make the file."""
        db = self._options.get("db")
        if db is not None and not os.path.exists(db):
            warn(
                f"the tuning database {os.path.abspath(db)!r} does not exist, so the"
                " function is untuned; its method tune() creates the file"
            )

    def _has_its_name(self) -> bool:
        """Whether a decorator has put this where pickle would look for the function."""
        owner: Any = sys.modules.get(self.__module__)
        for name in getattr(self, "__qualname__", "").split("."):
            owner = getattr(owner, name, None)
        return owner is self

    def _specialize_call(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Specialization:
        for keyword in keywords:
            raise TypeError(f"unexpected keyword argument {keyword!r}")
        return self._specialize(*arguments)

    @abstractmethod
    def _specialize(self, *arguments: Any) -> Specialization:
        """Compiles nothing. With no arguments it is the latest call's, or the only
        one that the function can have."""

    @abstractmethod
    def _forget(self) -> None:
        """Drops the compiled programs, as when the tuning database has changed."""
