"""Checks that the first relaxed root of the graph on stdin has the given forms.

A form is a Python expression over op names. `x` is an opaque real number and
`c` any constant.
"""

import ast
import itertools
import re
import sys

COMMUTATIVE = {"addf", "mulf", "fma"}


def main() -> None:
    text = sys.stdin.read().split("func.func @main")[1]
    classes = dict(re.findall(r"(%\w+) = eqsat.class [^{]*{(.*?)\n *}", text, re.S))

    def contains(name: str, form: ast.expr) -> bool:
        body = classes[name]
        if isinstance(form, ast.Name):
            return {"x": "eqsat.lift", "c": "eqsat.rational"}[form.id] in body
        if isinstance(form, ast.Constant):
            return f'eqsat.rational "{form.value!s}"' in body
        assert isinstance(form, ast.Call)
        op = ast.unparse(form.func)
        orders = [form.args]
        if op in COMMUTATIVE:
            orders.append([form.args[1], form.args[0], *form.args[2:]])
        nodes = re.findall(rf'\.{op}"\((.*)\)', body)
        return any(
            all(map(contains, node.split(", "), order))
            for node, order in itertools.product(nodes, orders)
        )

    rounded = re.findall(r"relaxed (%\w+)", text)[0]
    root = re.findall(r"eqsat.round (%\w+)", classes[rounded])[0]
    for form in sys.argv[1:]:
        if not contains(root, ast.parse(form, mode="eval").body):
            sys.exit(f"missing: {form}")


if __name__ == "__main__":
    main()
