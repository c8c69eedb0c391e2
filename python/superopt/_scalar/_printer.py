"""Writes the values that a function's results need as MLIR."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from superopt._scalar._values import Location, Loop, Node, Value
from superopt._types import Guards, ScalarKernel, element_type


def _quote(text: str) -> str:
    data = text.encode(errors="backslashreplace")
    plain = set(range(32, 127)) - set(b'"\\')
    return '"' + "".join(chr(b) if b in plain else f"\\{b:02X}" for b in data) + '"'


def _suffix(location: Location | None) -> str:
    if location is None:
        return ""
    file, line, column = location
    return f" loc({_quote(file)}:{line}:{column})"


def _types(nodes: Iterable[Node]) -> str:
    return ", ".join(element_type(node.dtype) for node in nodes)


def _needed(roots: Iterable[Node]) -> list[Node | Loop]:
    found: set[Node | Loop] = set()
    pending: list[Node | Loop | None] = [*roots]
    while pending:
        item = pending.pop()
        if item is None or item in found:
            continue
        found.add(item)
        if isinstance(item, Loop):
            pending.append(item.condition)
        else:
            pending += [*item.operands, item.source]
            pending += item.scope.carried.get(item, ()) if item.scope else ()
    return sorted(found, key=lambda item: item.serial)


def _stand_ins(argument: Value, results: Sequence[Node]) -> list[Node]:
    """A Python number that is only ever narrowed to one dtype is passed as that. The
    caller then refuses an int that does not fit, as NumPy does."""
    node = argument.node
    if not argument.is_weak or node in results:
        return [node]
    users = []
    for item in _needed(results):
        if isinstance(item, Node):
            users += [item] if node in item.operands else []
        elif any(node in pair for pair in item.carried.values()):
            return [node]
    are_casts = all(user.text.startswith("arith.trunc") for user in users)
    return users if are_casts and len({user.dtype for user in users}) == 1 else [node]


class _Printer:
    def __init__(self, arguments: list[list[Node]], results: Sequence[Node]) -> None:
        self.names = {n: f"%arg{i}" for i, nodes in enumerate(arguments) for n in nodes}
        given = set(self.names)
        self._bodies: dict[Loop | None, list[Node | Loop]] = defaultdict(list)
        self._results: dict[Loop, list[Node]] = defaultdict(list)
        for item in _needed(results):
            if item in given:
                continue
            if isinstance(item, Node):
                self.names[item] = f"%{len(self.names) - len(given)}"
            if isinstance(item, Node) and item.source:
                self._results[item.source].append(item)
            elif isinstance(item, Loop) or item.text:
                self._bodies[item.scope].append(item)

    def join(self, nodes: Iterable[Node]) -> str:
        return ", ".join(self.names[node] for node in nodes)

    def body(self, scope: Loop | None) -> Iterator[str]:
        for item in self._bodies[scope]:
            if isinstance(item, Loop):
                yield from (f"  {line}" for line in self._loop(item))
            else:
                text = item.text.format(*map(self.names.get, item.operands))
                yield f"  {self.names[item]} = {text}{_suffix(item.location)}"

    def _loop(self, loop: Loop) -> Iterator[str]:
        assert loop.condition
        names = self.names
        variables = [node for node in loop.carried if node in names]
        results = self._results[loop]
        passed = [loop.carried[node][1] for node in variables]
        passed += [node.operands[0] for node in results]
        defined = [f"%last{names[node][1:]}" for node in variables]
        defined += [names[node] for node in results]
        starts = [f"{names[n]} = {names[loop.carried[n][0]]}" for n in variables]
        yield (
            f"{', '.join(defined)} = scf.while ({', '.join(starts)})"
            f" : ({_types(variables)}) -> ({_types(passed)}) {{"
        )
        yield from self.body(loop)
        condition = names[loop.condition]
        yield f"  scf.condition({condition}) {self.join(passed)} : {_types(passed)}"
        yield "} do {"
        again = [f"%next{index}" for index in range(len(passed))]
        typed = [f"{a}: {_types([n])}" for a, n in zip(again, passed, strict=True)]
        yield f"^bb0({', '.join(typed)}):"
        kept = f" {', '.join(again[: len(variables)])} : {_types(variables)}"
        yield f"  scf.yield{kept if variables else ''}"
        yield f"}}{_suffix(loop.location)}"


def print_kernel(
    symbol: str,
    arguments: Sequence[Value],
    results: Sequence[Value],
    guards: Guards,
    location: Location | None = None,
) -> ScalarKernel:
    outputs = [value.node for value in results]
    groups = [_stand_ins(value, outputs) for value in arguments]
    inputs = [nodes[0] for nodes in groups]
    printer = _Printer(groups, outputs)
    parameters = ", ".join(f"{printer.names[n]}: {_types([n])}" for n in inputs)
    lines = [
        f"func.func private @{symbol}({parameters}) -> ({_types(outputs)}) {{",
        *printer.body(None),
        f"  return {printer.join(outputs)} : {_types(outputs)}{_suffix(location)}",
        f"}}{_suffix(location)}\n",
    ]
    return ScalarKernel(
        "\n".join(lines),
        symbol,
        tuple(node.dtype for node in inputs),
        tuple(value.dtype for value in results),
        guards,
    )
