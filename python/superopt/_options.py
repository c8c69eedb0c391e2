"""The options that `vectorize`, `jit` and `compile` share with the tools."""

import os
from collections.abc import Mapping
from typing import Literal, TypedDict

Path = str | os.PathLike[str]
#: A closed interval. None leaves an end open.
Range = tuple[float | None, float | None]
Ranges = Mapping[str, Range]


class Options(TypedDict, total=False):
    target: str
    entry: str
    fp: Literal["strict", "relaxed"]
    rtol: float
    atol: float
    evidence: Literal["sampled", "proved"]
    rules: Path
    builtin_rules: bool
    costs: Path
    extractor: Literal["greedy", "exact"]
    db: Path
    sketch: str
    schedule_rules: str
    optimize: bool
    cache: bool


def spell(options: Options) -> list[str]:
    """Each option as "key=value", which the C API and, after "--", the tools take."""
    words = []
    for key, value in options.items():
        if key not in Options.__annotations__:
            raise TypeError(f"unknown option {key!r}")
        if isinstance(value, bool):
            value = str(value).lower()
        elif isinstance(value, os.PathLike):
            value = os.fspath(value)
        # Until `tune` has made it, a database has nothing to say.
        if key == "db" and isinstance(value, str) and not os.path.exists(value):
            continue
        if value is not None:
            words.append(f"{key.replace('_', '-')}={value}")
    return words
