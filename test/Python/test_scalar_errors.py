"""Errors point at the user's code, wherever it was typed."""

import importlib.util
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
import superopt
from scalars import define


def load(path, source):
    path.write_text(source, encoding="utf-8")
    spec = importlib.util.spec_from_file_location("program", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def kernel(function):
    types = (np.dtype("f4"), np.dtype("i1"))
    return superopt.vectorize(function)._kernel(types)


def refusal(function):
    with pytest.raises(superopt.CompileError) as caught:
        kernel(function)
    return str(caught.value)


#: The body of `f(x, n)`, the message, and the text above the carets if it is a name or
#: an expression. The extent of a statement differs between Pythons.
REFUSED = [
    ("if n: y = 1\nreturn x + y", "'y' may be unassigned", "y"),
    ("for i in range(n): y = x\nreturn y", "'y' may be unassigned", "y"),
    ("y = x\ndel y\nreturn y", "'y' may be unassigned", "y"),
    ("return x + missing", "'missing' is not defined", "missing"),
    ("return np.tanhh(x)", "no attribute 'tanhh'", "np.tanhh"),
    ("y = (x, x) if n else x\nreturn abs(y) + 1", "on one path and", "y"),
    ("y = x\nwhile n: y, n = (y, y), n - 1\nreturn y", "a tuple of 2", None),
    ("y = n if x else np.uint64(n)\nreturn abs(y) + 1", "uint64", "y"),
    ("g = np.sin if n else np.cos\nreturn g(x)", "'g' is sin on one path", "g"),
    ("if n: return x", "None", None),
    ("return 'é', x", "expected a number as the result, not a str", None),
    ("é = x; return é & 1", "'bitwise_and' not supported", "é & 1"),
    ("return n + 1000", "1000 does not fit int8", "n + 1000"),
    ("return n ** -1", "negative integer powers", "n ** -1"),
    ("return 2 ** int(n)", "exponent's sign", "2 ** int(n)"),
    ("return x * 1j", "not a complex", "x * 1j"),
    ("return x * np.ones(3)", "calling ones is not supported", "np.ones(3)"),
    ("return x + np.random.rand()", "calling rand", "np.random.rand()"),
    ("return np.sin(x, x)", "takes 1 operand", "np.sin(x, x)"),
    ("return np.sin(x, where=n)", "keyword argument 'where'", "np.sin(x, where=n)"),
    ("print(x)\nreturn x", "calling print", "print(x)"),
    ("return f(x, n - 1) if n else x", "recursion", "f(x, n - 1)"),
    ("return (lambda a: a)(x, n)", "too many positional", "(lambda a: a)(x, n)"),
    ("return sum(x for _ in range(3))", "generator", None),
    ("return sum([x for _ in range(n)])", "a list must come from", None),
    ("for i in range(x): n += 1\nreturn n", "expected an integer", "range(x)"),
    ("a, b = x, x, x\nreturn a", "cannot unpack 3 values into 2", "a, b"),
    ("return (x, x)[2]", "out of range", "(x, x)[2]"),
    ("a = b = [x]\na += [x]\nreturn len(b)", "+= on a tuple", None),
    ("a = [x]\na[0] = 1\nreturn x", "assigning to an element", "a[0]"),
    ("z = zip((x,), (n,))\nfor a, b in z: pass\nreturn x", "iterator", "z"),
    ("global y\ny = x\nreturn x", "assigning to a global", "y"),
    ("if n: raise ValueError('n')\nreturn x", "raise is not supported", None),
    ("assert n\nreturn x", "assert", None),
    ("try: return 1 / x\nexcept ArithmeticError: return 0", "try", None),
    ("while True: x += 1", "never ends", None),
    ("return x is n", "use ==", "x is n"),
    ("return sum(range(10**9))", "at most 1024 elements", "sum(range(10**9))"),
]


@pytest.mark.parametrize(("body", "message", "culprit"), REFUSED)
def test_refusals(tmp_path, body, message, culprit):
    source = f"import numpy as np\ndef f(x, n):\n{textwrap.indent(body, '    ')}\n"
    path = tmp_path / "program.py"
    first, line, carets = refusal(load(path, source).f).split("\n")
    assert first.startswith(f"{path}:") and message in first
    number = int(first.split(":")[1])
    assert line.strip() == source.split("\n")[number - 1].strip()
    if culprit:
        assert line[carets.index("^") : len(carets)] == culprit


def test_a_conflict_that_is_not_used_is_no_error():
    def f(x, n):
        _ = (x, x) if n else None
        assert x is not None
        return x

    assert kernel(f).results == ("f4",)


@pytest.mark.parametrize(
    ("base", "value", "method", "use"),
    [
        (float, 1, "__mul__", "k * x"),
        (int, 1, "__neg__", "-k"),
        (list, [1], "__getitem__", "k[0]"),
        (tuple, [1], "__add__", "len(k + k)"),
        (dict, {1: 2}, "__contains__", "1 in k"),
        (str, "", "__bool__", "x if k else n"),
    ],
)
def test_a_subclass_is_not_taken_for_its_base(base, value, method, use):
    k = type("Odd", (base,), {method: lambda *_: 7})(value)
    assert f"Odd.{method}" in refusal(define(f"def f(x, n): return {use}", k=k))


def test_a_helpers_error_is_at_the_helper():
    def helper(y):
        return y @ y

    assert "return y @ y" in refusal(lambda x, n: helper(x))


def test_a_property_that_raises():
    class Model:
        @property
        def scale(self):
            raise RuntimeError("not fitted")

    model = Model()
    assert "raised RuntimeError('not fitted')" in refusal(lambda x, n: model.scale)


def test_too_much_code_is_refused(monkeypatch):
    monkeypatch.setattr("superopt._scalar._compiler.MAX_INSTRUCTIONS", 1000)
    calls = "".join(f"def g{i + 1}(x): return g{i}(g{i}(x))\n" for i in range(40))
    f = define(f"def g0(x): return x * x\n{calls}def f(x, n): return g40(x)")
    assert "too large" in refusal(f)


def test_an_edited_file_is_neither_compiled_nor_quoted(tmp_path):
    path = tmp_path / "program.py"
    module = load(path, "def f(x): return x + 1\ndef g(x, n): return x @ 1\n")
    path.write_text("def f(x): return x + 2\ndef g(x, n): return x @ 2\n")
    f = superopt.vectorize(module.f)
    assert f(1) == 2 and f._specialize(1).python is None
    assert refusal(module.g) == f"{path}:2: in g: the operator @ is not supported"


def test_a_file_name_stays_text(tmp_path):
    path = tmp_path / 'a "b" {0}\\ é\n.py'
    f = superopt.vectorize(load(path, "def f(x):\n    return x + 1\n").f)
    assert f(1) == 2
    specialization = f._specialize(1)
    assert r'a \22b\22 {0}\5C \C3\A9\0A.py":2:12)' in specialization.source
    assert specialization.python == "def f(x):\n    return x + 1\n"


SESSION = """\
import superopt
@superopt.vectorize
def f(x):
    return x + 1

print("result", f(41))
@superopt.vectorize
def g(x):
    return x @ 2

g(1)
"""
CARETS = "    return x @ 2\n           ^^^^^\n"


def test_a_command():
    command = [sys.executable, "-c", SESSION]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == "result 42\n" and done.stderr.endswith(CARETS)


def test_the_repl(tmp_path):
    readline = pytest.importorskip("readline")
    # Only a terminal fills the history, so the session does that itself.
    history = f"for line in {SESSION.splitlines()}: readline.add_history(line)"
    done = subprocess.run(
        [sys.executable, "-i"],
        input=f"import readline\n{history}\n\n{SESSION}",
        capture_output=True,
        env=os.environ | {"HOME": str(tmp_path)},
        text=True,
    )
    assert "result 42" in done.stdout and "the operator @" in done.stderr
    # In a new home, libedit keeps no history.
    assert CARETS in done.stderr or "libedit" in readline.__doc__


def test_a_notebook():
    shells = pytest.importorskip("IPython.core.interactiveshell")
    shell = shells.InteractiveShell()
    assert str(shell.run_cell(SESSION).error_in_exec).endswith(CARETS.rstrip())
    assert shell.run_cell("f(41)").result == 42
