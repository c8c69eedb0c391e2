"""The GPU's sketches for matrix products, against NumPy.

Small integers make every sum exact, in any order and on tensor cores too, so
most results must be equal. Nothing around them may be written.
"""

import re
import shutil
import subprocess

import numpy as np
import pytest
from entries import OK, guarded, is_intact

TYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64, "i32": np.int32}
SKETCHES = ("tiled", "mma", "wgmma", "cublaslt")


@pytest.fixture
def target(gpu):
    return "cuda"


@pytest.fixture
def compile_all(schedules, entry):
    """Yields an entry for each schedule of a sample of the products' sketches."""

    def compile(source, *options, seed=0):
        found = schedules(source, *options, seed=seed)
        found = [name for name in found if name.startswith(SKETCHES)]
        assert found
        for name in found:
            print(name)
            yield entry(source, *options, f"sketch={name}")

    return compile


class Einsum:
    """`finish(sum(start(a) * b))` as MLIR, with sizes by letter."""

    def __init__(self, formula, sizes, element, dynamic=""):
        operands, self.out = formula.split("->")
        self.lhs, self.rhs = operands.split(",")
        self.formula, self.sizes, self.dynamic = formula, sizes, dynamic
        self.element = element
        self.wide = "f32" if element in ("f16", "bf16") else element

    def type(self, letters, element):
        sizes = ["?" if c in self.dynamic else str(self.sizes[c]) for c in letters]
        return f"tensor<{'x'.join([*sizes, element])}>"

    def generic(self, name, inputs, output, body):
        """Each operand is a name, its letters and its element type."""
        operands = [*inputs, output]
        loops = list(dict.fromkeys(output[1] + "".join(o[1] for o in inputs)))
        maps = [
            f"affine_map<({','.join(loops)}) -> ({','.join(o[1])})>" for o in operands
        ]
        kinds = ['"parallel"' if c in output[1] else '"reduction"' for c in loops]
        types = [self.type(*o[1:]) for o in operands]
        arguments = [f"%x{i}: {o[2]}" for i, o in enumerate(operands)]
        return f"""
          {name} = linalg.generic {{indexing_maps = [{", ".join(maps)}],
                                    iterator_types = [{", ".join(kinds)}]}}
              ins({", ".join(o[0] for o in inputs)} : {", ".join(types[:-1])})
              outs({output[0]} : {types[-1]}) {{
          ^bb0({", ".join(arguments)}):
            {body}
            linalg.yield %r : {output[2]}
          }} -> {types[-1]}"""

    def empty(self, name, letters, element):
        sizes = ", ".join(f"%{c}_size" for c in letters if c in self.dynamic)
        return f"\n{name} = tensor.empty({sizes}) : {self.type(letters, element)}"

    def source(self, initial=0, shifts=False, bias=None, result=None, precision=None):
        """`bias` has the letters of a term that is added before a ReLU."""
        narrow, wide, result = self.element, self.wide, result or self.wide
        kind, point = ("i", "") if wide == "i32" else ("f", ".0")
        a, b = ("%a", self.lhs, narrow), ("%b", self.rhs, narrow)
        parameters = [a, b] + ([("%c", bias, result)] if bias else [])
        text = f"%zero = arith.constant 0{point} : {wide}"
        for letter in self.dynamic:
            name, letters, _ = a if letter in self.lhs else b
            text += f"""
              %{letter}_dim = arith.constant {letters.index(letter)} : index
              %{letter}_size = tensor.dim {name}, %{letter}_dim
                  : {self.type(letters, narrow)}"""
        if shifts:
            text += self.empty("%e0", self.lhs, narrow)
            body = f"""%one = arith.constant 1{point} : {narrow}
                       %r = arith.add{kind} %x0, %one : {narrow}"""
            text += self.generic("%shifted", [a], ("%e0", *a[1:]), body)
            a = ("%shifted", *a[1:])
        sums = self.type(self.out, wide)
        text += self.empty("%e1", self.out, wide)
        text += f"""
          %initial = arith.constant {initial}{point} : {wide}
          %filled = linalg.fill ins(%initial : {wide}) outs(%e1 : {sums}) -> {sums}"""
        x, y, body = "%x0", "%x1", ""
        if narrow != wide:
            x, y = "%y0", "%y1"
            body = f"""%y0 = arith.extf %x0 : {narrow} to {wide}
                       %y1 = arith.extf %x1 : {narrow} to {wide}"""
        mark = f'{{superopt.precision = "{precision}"}}' if precision else ""
        body += f"""
          %p = arith.mul{kind} {x}, {y} {mark} : {wide}
          %r = arith.add{kind} %x2, %p : {wide}"""
        text += self.generic("%sum", [a, b], ("%filled", self.out, wide), body)
        last = "%sum"
        if bias or result != wide:
            lines, value, term = [], "%x0", "%x1"
            if bias and result != wide:
                lines, term = [f"%w = arith.extf %x1 : {result} to {wide}"], "%w"
            if bias:
                value = "%r" if result == wide else "%m"
                lines += [
                    f"%s = arith.addf %x0, {term} : {wide}",
                    f"{value} = arith.maximumf %s, %zero fastmath<nnan,nsz> : {wide}",
                ]
            if result != wide:
                lines.append(f"%r = arith.truncf {value} : {wide} to {result}")
            inputs = [("%sum", self.out, wide), *parameters[2:]]
            text += self.empty("%e2", self.out, result)
            output = ("%e2", self.out, result)
            text += self.generic("%last", inputs, output, "\n".join(lines))
            last = "%last"
        returned = self.type(self.out, result)
        listed = ", ".join(f"{p[0]}: {self.type(*p[1:])}" for p in parameters)
        return f"""func.func @main({listed}) -> {returned} {{
          {text}
          return {last} : {returned}
        }}"""

    def draw(self, letters, element=None):
        shape = [self.sizes[c] for c in letters]
        array = guarded(shape, TYPES[element or self.element])
        array[...] = np.random.default_rng([*shape, *letters.encode()]).integers(
            -3, 4, shape
        )
        return array

    def multiply(self, a, b):
        return np.einsum(self.formula, np.float64(a), np.float64(b), optimize=True)


def case(formula, element, dynamic="", **sizes):
    name = "-".join([formula, element, *map(str, sizes.values()), dynamic])
    return pytest.param(Einsum(formula, sizes, element, dynamic), id=name)


@pytest.mark.parametrize(
    "product",
    [
        case("mk,kn->mn", "f16", m=512, k=512, n=512),
        case("mk,nk->mn", "f16", m=200, k=136, n=328),
        case("km,kn->mn", "f16", m=264, k=77, n=72),
        case("km,nk->mn", "f16", m=136, k=1096, n=51),
        case("bmk,bkn->bmn", "f16", b=37, m=130, k=200, n=520),
        case("bmhk,bnhk->bhmn", "f16", b=2, m=70, h=3, k=40, n=88),
        case("bmk,kn->bmn", "f16", "bmkn", b=3, m=50, k=72, n=136),
        case("mk,kn->mn", "f16", m=457, k=330, n=514),
        case("mk,kn->mn", "f16", m=4, k=1024, n=264),
        case("mk,kn->mn", "f32", m=457, k=330, n=514),
        case("mk,kn->mn", "f32", m=33, k=90317, n=33),
        case("bkm,bnk->bmn", "f32", "mk", b=3, m=132, k=68, n=76),
        case("mjk,kjn->nm", "f32", m=40, j=5, k=12, n=36),
        case("mk,kn->mn", "f64", m=130, k=70, n=134),
        case("mk,nk->mn", "i32", m=65, k=36, n=68),
    ],
)
def test_initial_value_counts_once(compile_all, product):
    a, b = product.draw(product.lhs), product.draw(product.rhs)
    expected = (product.multiply(a, b) + 5).astype(TYPES[product.wide])
    for entry in compile_all(product.source(initial=5), seed=a.size):
        entry.check([a, b], expected)


@pytest.mark.parametrize("bias", ["n", "m", "mn"])
@pytest.mark.parametrize("element", ["f16", "f32"])
def test_prologue_and_epilogue(compile_all, element, bias):
    product = Einsum("mk,kn->mn", {"m": 300, "k": 200, "n": 392}, element)
    a, b, c = product.draw("mk"), product.draw("kn"), product.draw(bias)
    term = c[:, None] if bias == "m" else c
    expected = np.maximum(product.multiply(a + 1, b) + term, 0).astype(a.dtype)
    source = product.source(shifts=True, bias=bias, result=element)
    for entry in compile_all(source, seed=c.size):
        entry.check([a, b, c], expected)


@pytest.mark.parametrize("element", ["f16", "f32"])
def test_sizes_and_layouts_of_each_call(compile_all, element):
    sizes = {"m": 144, "k": 160, "n": 152}
    product = Einsum("mk,kn->mn", sizes, element, dynamic="mkn")
    a, b = product.draw("mk"), product.draw("kn")
    views = [
        (a, b),
        (a[:1], b),
        (a[:, :1], b[:1, :1]),
        (a[:70, :72], b[:72, :80]),
        (a[:, 1:], b[1:, 1:]),
        (b.T, a.T),
        (a, a.T),
        (a.T, a),
        (a[::-1, ::2], b[::2, ::-1]),
        (np.broadcast_to(a[0], a.shape), b),
        (a[:4, :0], b[:0, :4]),
        (a[:0], b),
    ]
    for entry in compile_all(product.source()):
        for x, y in views:
            entry.check([x, y], np.float32(product.multiply(x, y)))
        pitched = guarded([144, 160], np.float32)
        assert entry.invoke([a, b], [pitched[:, :152]]) == OK
        np.testing.assert_array_equal(pitched[:, :152], product.multiply(a, b))
        assert is_intact(pitched) and np.ptp(pitched[:, 152:]) == 0


def test_a_copied_output_ends_with_its_rows(entry):
    product = Einsum("mk,nk->mn", {"m": 144, "k": 64, "n": 150}, "f16", dynamic="n")
    a, b = product.draw("mk"), product.draw("nk")
    pitched = guarded([144, 160], np.float32)
    compiled = entry(product.source(), "sketch=wgmma{store=2}")
    assert compiled.invoke([a, b], [pitched[:, :150]]) == OK
    np.testing.assert_array_equal(pitched[:, :150], product.multiply(a, b))
    assert np.ptp(pitched[:, 150:]) == 0


@pytest.mark.parametrize("element", ["f16", "f32"])
def test_special_values_stay_in_their_rows_and_columns(compile_all, element):
    product = Einsum("mk,kn->mn", {"m": 20, "k": 72, "n": 40}, element)
    a, b = product.draw("mk"), product.draw("kn")
    a[3, -1], a[-1, 0], b[-1, -1] = np.inf, np.nan, -np.inf
    with np.errstate(invalid="ignore"):
        expected = np.float32(a[:, :, None] * b).sum(axis=1)
    for entry in compile_all(product.source()):
        entry.check([a, b], expected)


@pytest.mark.parametrize(
    "product",
    [
        case("mk,kn->mn", "f32", m=136, k=4096, n=200),
        case("bkm,bnk->bmn", "f32", "bk", b=2, m=72, k=333, n=50),
    ],
)
@pytest.mark.parametrize(
    ("precision", "rtol"), [("tf32", 1e-3), ("bf16x3", 1e-5), ("bf16x6", 2e-6)]
)
def test_precision(compile_all, product, precision, rtol):
    """Sums of one sign show how tensor cores round."""
    random = np.random.default_rng(0)
    source = product.source(shifts=True, precision=precision)
    a, b = product.draw(product.lhs), product.draw(product.rhs)
    for entry in compile_all(source, "optimize=false"):
        for draw in (random.random, random.standard_normal):
            a[...], b[...] = draw(a.shape), draw(b.shape)
            expected = product.multiply(a + 1, b)
            result = guarded(expected.shape, np.float32)
            assert entry.invoke([a, b], [result]) == OK
            error = np.linalg.norm(result - expected) / np.linalg.norm(expected)
            assert error <= rtol


@pytest.mark.parametrize("rtol", [2e-3, 1e-5])
def test_budget_buys_tensor_cores(entry, root, rtol):
    source = (root / "benchmarks/workloads/shifted_bmm_2x1024_f32.mlir").read_text()
    compiled = entry(source, f"rtol={rtol}")
    a, b = np.random.default_rng(0).standard_normal((2, 2, 1024, 1024), np.float32)
    expected = (np.float64(a) + 1) @ b + 1
    result = guarded(expected.shape, np.float32)
    assert compiled.invoke([a.copy(), b.copy()], [result]) == OK
    error = np.linalg.norm(result - expected) / np.linalg.norm(expected)
    assert rtol / 10 < error <= rtol


@pytest.mark.parametrize("sketch", ["mma", "wgmma"])
def test_extreme_values_survive_the_split(entry, sketch):
    product = Einsum("mk,kn->mn", {"m": 64, "k": 64, "n": 64}, "f32")
    compiled = entry(
        product.source(precision="bf16x3"), "optimize=false", f"sketch={sketch}"
    )
    greatest = np.finfo(np.float32).max
    # Each output is a single term, so only the split could change it.
    for value, partner in [
        (np.inf, 1),
        (-np.inf, 0),
        (np.nan, 1),
        (greatest, 0.5),
        (1.2345678e-37, 2.0**120),
        (1e-44, 2.0**120),
        (2.0**100 + 2.0**85, 2.0**-90),
        (2.0**49 + 2.0**34, 2.0**-90),
        (2.0**80 - 2.0**70, 2.0**80),
    ]:
        a, b = guarded([64, 64], np.float32), guarded([64, 64], np.float32)
        a[...], b[...] = 0, 0
        a[63, 5], b[5] = value, partner
        with np.errstate(invalid="ignore", over="ignore"):
            expected = a[:, 5, None] * b[5]
        compiled.check([a, b], expected)
        compiled.check([b.T, a.T], expected.T)


TWO_RESULTS = """
!a = tensor<72x136xf16>
!b = tensor<136x200xf16>
!c = tensor<72x200xf32>
!i = tensor<72x200xi32>
#all = affine_map<(m, n) -> (m, n)>
func.func @main(%a: !a, %b: !b, %c: !c, %d: !i) -> (!c, !i) {
  %p = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  %e = tensor.empty() : !i
  %q = linalg.generic {indexing_maps = [#all, #all, #all],
                       iterator_types = ["parallel", "parallel"]}
      ins(%p, %d : !c, !i) outs(%e : !i) {
  ^bb0(%sum: f32, %divisor: i32, %out: i32):
    %whole = arith.fptosi %sum : f32 to i32
    %quotient = arith.divsi %whole, %divisor : i32
    %n = linalg.index 1 : index
    %column = arith.index_cast %n : index to i32
    %r = arith.addi %quotient, %column : i32
    linalg.yield %r : i32
  } -> !i
  return %p, %q : !c, !i
}
"""

IN_PLACE = """
!a = memref<72x136xf16>
!b = memref<136x200xf16, strided<[1, 136]>>
!c = memref<72x200xf16>
func.func @main(%a: !a, %b: !b, %c: !c) {
  linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)
  return
}
"""


def test_two_results_and_a_body_that_may_trap(compile_all):
    product = Einsum("mk,kn->mn", {"m": 72, "k": 136, "n": 200}, "f16")
    a, b, c = product.draw("mk"), product.draw("kn"), product.draw("mn", "f32")
    divisors = abs(product.draw("mn", "i32")) + 1
    sums = np.float32(product.multiply(a, b) + c)
    quotients = np.int32(np.trunc(sums / divisors) + np.arange(200))
    for entry in compile_all(TWO_RESULTS):
        entry.check([a, b, c, divisors], sums, quotients)


def test_memref_is_updated_in_place(compile_all):
    product = Einsum("mk,nk->mn", {"m": 72, "k": 136, "n": 200}, "f16")
    a, b = product.draw("mk"), product.draw("nk")
    for entry in compile_all(IN_PLACE):
        c = product.draw("mn")
        expected = product.multiply(a, b) + c
        assert entry.invoke([a, b.T, c]) == OK
        np.testing.assert_array_equal(c, expected)
        assert is_intact(c)


def test_bf16(schedules, run):
    product = Einsum("mk,kn->mn", {"m": 136, "k": 200, "n": 264}, "bf16")
    a, b = product.draw("mk", "f32"), product.draw("kn", "f32")
    source = product.source()
    for name in schedules(source, samples=0):
        if name.startswith(SKETCHES):
            result = run(source, [a, b], "--target=cuda", f"--sketch={name}")
            np.testing.assert_array_equal(result, a @ b, err_msg=name)


def test_shallow_and_deep_fusion_agree(run, root, target):
    program = root / "benchmarks/workloads/shifted_bmm_2x1024_f32.mlir"
    a, b = np.random.default_rng(0).standard_normal((2, 2, 1024, 1024), np.float32)
    results = [
        run(program, [a, b], "--target=cuda", f"--sketch={name}")
        for name in ("cublaslt", "tiled{prologue=2,split=1}")
    ]
    for other in (results[1], np.float64(a + 1) @ b + 1):
        assert np.linalg.norm(results[0] - other) <= 1e-5 * np.linalg.norm(other)


@pytest.mark.parametrize("sketch", ["mma", "wgmma"])
def test_tensor_cores_match_numpy(run, root, target, sketch):
    a, b = np.float16(np.random.default_rng(0).random((2, 512, 512)))
    program = root / "benchmarks/workloads/matmul_512_f16.mlir"
    result = run(program, [a, b], f"--target={target}", f"--sketch={sketch}")
    expected = np.float32(a) @ np.float32(b)
    np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.skipif(not shutil.which("cuobjdump"), reason="needs cuobjdump")
def test_tensor_cores_are_in_the_machine_code(entry, root, tmp_path):
    source = (root / "benchmarks/workloads/matmul_512_f16.mlir").read_text()
    ptx = entry(source, "schedule-rules=tile,cache,tensor-core").program.text("ptx")
    first = ".version" + ptx.split(".version")[1]
    (tmp_path / "k.ptx").write_text(first)
    chip = re.search(r"\.target (\w+)", first)[1]
    subprocess.run(
        ["ptxas", f"-arch={chip}", "k.ptx", "-o", "k.cubin"], cwd=tmp_path, check=True
    )
    sass = subprocess.check_output(["cuobjdump", "-sass", "k.cubin"], cwd=tmp_path)
    assert b"HGMMA" in sass or b"HMMA" in sass


def test_own_kernel_runs_without_the_library(run, monkeypatch, target):
    monkeypatch.setenv("SUPEROPT_CUBLASLT", "")
    product = Einsum("mk,kn->mn", {"m": 70, "k": 96, "n": 40}, "f32")
    a, b = product.draw("mk"), product.draw("kn")
    source = product.source(initial=5, shifts=True)
    result = run(source, [a, b], f"--target={target}", "--sketch=cublaslt")
    np.testing.assert_array_equal(result, (a + 1) @ b + 5)
