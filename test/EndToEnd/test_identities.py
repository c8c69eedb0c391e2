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
def test_forms(opt, run, target, formula, ends, functions):
    program = write_program(formula, name_inputs(formula), ends=ends)
    assert (
        list_functions(opt(program, "--superopt=fp=relaxed target=x86-64-v3"))
        == functions
    )
    random = np.random.default_rng(1)
    inputs = {
        name: random.uniform(*(ends or (1, 100)), 500).astype(np.float32)
        for name in name_inputs(formula)
    }
    out = run(program, inputs.values(), f"--target={target}", "--fp=relaxed")
    np.testing.assert_allclose(out, evaluate(formula, **inputs), rtol=1e-6)


def test_estrins_form(tool, run, target, tmp_path):
    formula = "2 + 3 * x + 5 * x * x + 7 * x * x * x * x + 11 * x * x * x * x * x"
    program = write_program(formula, {"x": "i"}, ends=(0, 1))
    x = np.linspace(0, 1, 500, dtype=np.float32)
    out = run(program, [x], f"--target={target}", "--fp=relaxed")
    np.testing.assert_allclose(out, evaluate(formula, x=x), rtol=1e-6)
    flags = "--superopt=fp=relaxed", "--remarks-filter-analyse=superopt"
    remarks = tool("superopt-opt", tmp_path / "program.mlir", *flags).stderr
    assert re.search(r"Candidate=0,.*\bestrin\b", remarks)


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


def sin_squared(angle):
    return f"pow(sin(({angle}) / 2), 2)"


CHORD = f"({sin_squared('c - a')} + cos(a) * cos(c) * {sin_squared('d - b')})"
DISTANCES = {
    "transposed": (f"12742 * asin(sqrt({CHORD}))", "j", "i", "ij", "300x200"),
    "batched": (f"12742 * asin(sqrt({CHORD}))", "ki", "kj", "kij", "3x200x300"),
    "atan2": (
        f"6371 * (2 * atan2(sqrt({CHORD}), sqrt(1 - {CHORD})))",
        *("i", "j", "ij", "200x300"),
    ),
    "products": (
        "12742 * asin(sqrt(sin(0.5 * (a - c)) * sin(0.5 * (a - c))"
        " + sin(0.5 * b - 0.5 * d) * cos(a) * sin(0.5 * b - 0.5 * d) * cos(c)))",
        *("i", "j", "ij", "200x300"),
    ),
}


def write_distances(name):
    formula, first, second, loops, shape = DISTANCES[name]
    inputs = {"a": first, "b": first, "c": second, "d": second}
    return write_program(formula, inputs, loops, shape, ends=(0.25, 1.25))


@pytest.mark.parametrize("name", DISTANCES)
def test_sines_move_to_the_rows_and_columns(opt, name):
    """What is done for each pair of points is less than two short sines."""
    text = opt(write_distances(name), "--superopt=atol=1e-2 target=sm_90a")
    whole = re.findall(r"\^bb0.*?linalg.yield", text, re.S)[-1]
    assert not re.search(r"sin\b(?<!asin)|cos\b|atan2", whole)
    assert len(re.findall(r"= (arith|math|llvm)\.", whole)) <= 22


@pytest.mark.parametrize("name", DISTANCES)
def test_distances_of_near_points(run, target, name):
    formula, first, second, loops, shape = DISTANCES[name]
    sizes = dict(zip(loops, map(int, shape.split("x")), strict=True))
    random = np.random.default_rng(2)
    inputs, spread = {}, {}
    for variable, at in zip("abcd", (first, first, second, second), strict=True):
        # Points in clusters of every size, some of them equal.
        count = [sizes[index] for index in at]
        offsets = random.uniform(-0.5, 0.5, count) * 10 ** -random.uniform(0, 8, count)
        inputs[variable] = (0.75 + offsets).astype(np.float32)
        axes = [sizes[index] if index in at else 1 for index in loops]
        spread[variable] = inputs[variable].reshape(axes)
    flags = f"--target={target}", "--atol=1e-2"
    out = run(write_distances(name), inputs.values(), *flags)
    np.testing.assert_allclose(out, evaluate(formula, **spread), rtol=0, atol=1e-2)


def test_a_chain_through_temporaries_spends_its_budget(opt, run, target):
    buffer = "memref<1000xf32>"
    program = f"""
func.func @main(%x: {buffer}, %y: {buffer}) {{
  %t = memref.alloc() : {buffer}
  linalg.exp ins(%x : {buffer}) outs(%t : {buffer})
  %u = memref.alloc() : {buffer}
  linalg.tanh ins(%t : {buffer}) outs(%u : {buffer})
  memref.dealloc %t : {buffer}
  linalg.mul ins(%x, %u : {buffer}, {buffer}) outs(%y : {buffer})
  memref.dealloc %u : {buffer}
  return
}}"""
    assert "superopt.accuracy" in opt(program, "--superopt=rtol=1e-3 atol=1e-6")
    x = np.linspace(-20, 20, 1000, dtype=np.float32)
    flags = f"--target={target}", "--rtol=1e-3", "--atol=1e-6"
    out = run(program, [x, np.full_like(x, np.nan)], *flags)
    ref = evaluate("x * tanh(exp(x))", x=x)
    np.testing.assert_allclose(out, ref, rtol=1e-3, atol=1e-6)


def test_a_body_with_a_branch_and_an_index_spends_its_budget(opt, run, target):
    body = """
    %i = linalg.index 0 : index
    %half = arith.constant 500 : index
    %early = arith.cmpi ult, %i, %half : index
    %r = scf.if %early -> f32 {
      %0 = math.tanh %x : f32
      scf.yield %0 : f32
    } else {
      %1 = math.exp %x : f32
      scf.yield %1 : f32
    }
    linalg.yield %r : f32"""
    program = write_program("x", {"x": "i"}, ends=(1, 2))
    program = program.replace("linalg.yield %x : f32", body)
    assert "superopt.accuracy" in opt(program, "--superopt=rtol=1e-3")
    x = np.linspace(1, 2, 1000, dtype=np.float32)
    out = run(program, [x], f"--target={target}", "--rtol=1e-3")
    ref = np.where(np.arange(1000) < 500, np.tanh(x), np.exp(x))
    np.testing.assert_allclose(out, ref, rtol=1e-3)


@pytest.mark.parametrize("ends", [(0, 1), None])
def test_a_users_approximation_keeps_the_budget(run, target, tmp_path, ends):
    square = "arith.mulf(x, x)"
    (tmp_path / "pade.rules").write_text(
        "superopt-rules 1\napprox pade: math.tanh(x) => arith.divf("
        f"arith.mulf(x, math.fma({square}, 10, 105)), "
        f"math.fma({square}, arith.addf({square}, 45), 105))"
    )
    gelu = "0.5 * x * (1 + tanh(0.797884583 * (x + 0.044715 * pow(x, 3))))"
    x = np.linspace(*(ends or (-10, 10)), 10001, dtype=np.float32)
    flags = f"--target={target}", "--rtol=1e-6", "--atol=1e-6", "--builtin-rules=false"
    program = write_program(gelu, {"x": "i"}, ends=ends)
    out = run(program, [x], *flags, f"--rules={tmp_path / 'pade.rules'}")
    np.testing.assert_allclose(out, evaluate(gelu, x=x), rtol=1e-6, atol=1e-6)
    assert (out != run(program, [x], *flags)).any() == bool(ends)


def test_a_stable_form_in_f64(run, target):
    program = write_program("sqrt(x + 1) - sqrt(x)", {"x": "i"}).replace("f32", "f64")
    x = np.geomspace(1e-300, 1e300, 500)
    out = run(program, [x], f"--target={target}", "--rtol=1e-12")
    np.testing.assert_allclose(out, 1 / (np.sqrt(x + 1) + np.sqrt(x)), rtol=1e-12)
