"""Prints functions with long sums and products, in the type that is given."""

import sys

TYPE = sys.argv[1]
KIND, POINT = TYPE[0], ".0" if TYPE[0] == "f" else ""
ARGUMENTS = [f"%x{i}" for i in range(16)]


class Function:
    def __init__(self, name: str) -> None:
        self.count = 0
        signature = ", ".join(f"{argument}: {TYPE}" for argument in ARGUMENTS)
        print(f"func.func @{name}({signature}) -> {TYPE} {{")

    def emit(self, text: str) -> str:
        self.count += 1
        print(f"  %{self.count} = arith.{text} : {TYPE}")
        return f"%{self.count}"

    def number(self, value: int) -> str:
        return self.emit(f"constant {value}{POINT}")

    def chain(self, op: str, operands: list[str]) -> str:
        result = operands[0]
        for operand in operands[1:]:
            result = self.emit(f"{op}{KIND} {result}, {operand}")
        return result

    def end(self, result: str) -> None:
        print(f"  return {result} : {TYPE}\n}}")


def main() -> None:
    f = Function("constants")
    f.end(
        f.chain("add", [v for i in range(15) for v in (ARGUMENTS[i], f.number(i + 1))])
    )

    f = Function("product")
    f.end(
        f.chain("mul", [v for i in range(6) for v in (f.number(i + 2), ARGUMENTS[i])])
    )

    # Thirty terms, each with x15 and with one of two other factors.
    f = Function("common")
    terms = [[f"%x{13 + i % 2}", f"%x{i % 13}", "%x15"] for i in range(30)]
    f.end(
        f.chain("add", [f.chain("mul", t[:: (-1) ** i]) for i, t in enumerate(terms)])
    )

    # Two products of twelve factors, of which they share eleven.
    f = Function("shared")
    factors = ARGUMENTS[:12], ARGUMENTS[12:0:-1]
    f.end(f.chain("add", [f.chain("mul", product) for product in factors]))


if __name__ == "__main__":
    main()
