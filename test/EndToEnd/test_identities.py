"""Expressions change form, and keep their budget when they run."""

import ast
import re

import mpmath
import numpy as np
import pytest

BINARY = {ast.Add: "addf", ast.Sub: "subf", ast.Mult: "mulf", ast.Div: "divf"}
ARITH = {"max": "maximumf", "min": "minimumf"}
MATH = {"abs": "absf", "pow": "powf"}


def write_body(formula, element="f32"):
    """The ops of a Python expression, and the name of its value."""
    lines = []

    def add(node):
        if isinstance(node, ast.Name):
            return f"%{node.id}"
        if isinstance(node, ast.Constant):
            op, operands = f"arith.constant {float(node.value):.9e}", []
        elif isinstance(node, ast.UnaryOp):
            op, operands = "arith.negf", [node.operand]
        elif isinstance(node, ast.BinOp):
            op, operands = f"arith.{BINARY[type(node.op)]}", [node.left, node.right]
        elif (name := node.func.id) in ARITH:
            op, operands = f"arith.{ARITH[name]}", node.args
        else:
            op, operands = f"math.{MATH.get(name, name)}", node.args
        text = f"{op} {', '.join(map(add, operands))} : {element}"
        lines.append(f"%v{len(lines)} = {text}")
        return f"%v{len(lines) - 1}"

    value = add(ast.parse(formula, mode="eval").body)
    return "\n".join([*lines, f"linalg.yield {value} : {element}"])


def write_program(formula, inputs, loops="i", shape="?", ends=None):
    """`inputs` gives each variable's subscripts; `shape` has a size for each loop."""
    sizes = dict(zip(loops, shape.split("x"), strict=True))

    def get_type(indices):
        return f"tensor<{''.join(sizes[index] + 'x' for index in indices)}f32>"

    declared = f" {{superopt.range = [{ends[0]:.9e}, {ends[1]:.9e}]}}" if ends else ""
    result = get_type(loops)
    maps = (
        f"affine_map<({', '.join(loops)}) -> ({', '.join(indices)})>"
        for indices in [*inputs.values(), loops]
    )
    first = f"%{next(iter(inputs))}s"
    arguments = (f"%{x}s: {get_type(at)}{declared}" for x, at in inputs.items())
    return f"""
func.func @main({", ".join(arguments)}) -> {result} {{
  {"" if shape == "?" else f"%empty = tensor.empty() : {result}"}
  %out = linalg.generic {{indexing_maps = [{", ".join(maps)}],
      iterator_types = [{", ".join(['"parallel"'] * len(loops))}]}}
      ins({", ".join(f"%{x}s" for x in inputs)}
          : {", ".join(map(get_type, inputs.values()))})
      outs({first if shape == "?" else "%empty"} : {result}) {{
  ^bb0({"".join(f"%{x}: f32, " for x in inputs)}%unused: f32):
{write_body(formula)}
  }} -> {result}
  return %out : {result}
}}"""


def evaluate(formula, **inputs):
    functions = {name: getattr(np, name, None) for name in re.findall(r"\w+", formula)}
    functions |= {"max": np.maximum, "min": np.minimum, "pow": np.power}
    functions |= {"asin": np.arcsin, "atan": np.arctan, "atan2": np.arctan2}
    functions["erf"] = np.vectorize(lambda x: float(mpmath.erf(x)))
    wide = {name: array.astype(np.float64) for name, array in inputs.items()}
    return eval(formula, functions | wide)


@pytest.fixture
def optimize(tool, tmp_path):
    def call(program, options):
        (tmp_path / "source.mlir").write_text(program)
        process = tool(
            "superopt-opt", tmp_path / "source.mlir", f"--superopt={options}"
        )
        assert process.returncode == 0, process.stderr
        return process.stdout

    return call


def list_functions(text):
    names = re.findall(r"(?:math\.(\w+)|arith\.(div)f)", text)
    return " ".join(sorted(a or b for a, b in names if a != "fma"))


# A formula, the range of its variables, and the functions that are left of it.
FORMS = [
    ("x * tanh(log(1 + exp(x)))", None, "div exp"),
    ("exp(x) * exp(y)", (-1, 1), "exp"),
    ("exp(x) + exp(-x)", (-4, 4), "div exp"),
    ("log(x) + log(y)", (2, 9), "log"),
    ("log(exp(x)) + sqrt(y) * sqrt(y)", (0, 9), ""),
    ("pow(x, 1.5) + abs(max(y, 1))", (1, 9), "sqrt"),
    ("sin(x) * cos(y) + cos(x) * sin(y)", (0, 1), "sin"),
    ("sin(x) * sin(x) + cos(x) * cos(x) + y", (0, 1), ""),
    ("cos(atan(x))", None, "rsqrt"),
    ("1 / x + 2 / y", (1, 9), "div"),
    ("x * erf(y) + erf(-y)", (2, 9), "erf"),
    ("2 + 3 * x + pow(x, 2) / 2 + pow(x, 3) / 4 + pow(x, 7)", (0, 1), ""),
    # Without a range these would lose a domain error, or overflow.
    ("sqrt(x) * sqrt(x)", None, "sqrt"),
    ("log(x) + log(y)", None, "log log"),
    ("pow(x, 0.5)", None, "powf"),
    ("1 / x + 2 / y", None, "div div"),
]


def name_inputs(formula):
    return dict.fromkeys(sorted(set(re.findall(r"\b[xy]\b", formula))), "i")


@pytest.mark.parametrize(("formula", "ends", "functions"), FORMS)
def test_forms(optimize, run, target, formula, ends, functions):
    program = write_program(formula, name_inputs(formula), ends=ends)
    assert list_functions(optimize(program, "fp=relaxed target=x86-64-v3")) == functions
    random = np.random.default_rng(1)
    inputs = {
        name: random.uniform(*(ends or (1, 100)), 500).astype(np.float32)
        for name in name_inputs(formula)
    }
    out = run(program, inputs.values(), f"--target={target}", "--fp=relaxed")
    np.testing.assert_allclose(out, evaluate(formula, **inputs), rtol=1e-6)


@pytest.mark.parametrize(
    ("formula", "ends", "stable"),
    [
        ("sqrt(x + 1) - sqrt(x)", None, "1 / (sqrt(x + 1) + sqrt(x))"),
        ("exp(x) - 1", (1e-20, 1), "expm1(x)"),
        ("1 - cos(x)", (1e-10, 3), "2 * sin(x / 2) * sin(x / 2)"),
    ],
)
def test_a_stable_form_meets_a_budget_that_the_source_misses(
    run, target, formula, ends, stable
):
    x = np.geomspace(*(ends or (1e-30, 1e38)), 502)[1:-1].astype(np.float32)
    program = write_program(formula, {"x": "i"}, ends=ends)
    out = run(program, [x], f"--target={target}", "--rtol=1e-5")
    np.testing.assert_allclose(out, evaluate(stable, x=x), rtol=1e-5)
