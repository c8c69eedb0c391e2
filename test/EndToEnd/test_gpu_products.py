"""The GPU's sketches for matrix products, against NumPy.

Small integers make every sum exact, in any order and on tensor cores too, so
most results must be equal. Nothing around them may be written.
"""

import numpy as np
import pytest
from conftest import has_gpu
from entries import OK, guarded, is_intact

TYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64, "i32": np.int32}
SKETCHES = ("tiled", "mma", "wgmma", "cublaslt")


@pytest.fixture
def target():
    if not has_gpu():
        pytest.skip("unsupported: no GPU")
    return "cuda"


@pytest.fixture
def compile_all(schedules, entry):
    """Yields an entry for each schedule of a sample of the products' sketches."""

    def compile(source, samples=1, seed=0):
        found = schedules(source, samples=samples, seed=seed)
        found = [name for name in found if name.startswith(SKETCHES)]
        assert found
        for name in found:
            print(name)
            yield entry(source, f"sketch={name}")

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

    def source(self, initial=0, shifts=False, bias=None, result=None):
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
        body += f"""
          %p = arith.mul{kind} {x}, {y} : {wide}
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


@pytest.mark.parametrize("element", ["f16", "f32"])
def test_special_values_stay_in_their_rows_and_columns(compile_all, element):
    product = Einsum("mk,kn->mn", {"m": 20, "k": 72, "n": 40}, element)
    a, b = product.draw("mk"), product.draw("kn")
    a[3, -1], a[-1, 0], b[-1, -1] = np.inf, np.nan, -np.inf
    with np.errstate(invalid="ignore"):
        expected = np.float32(a[:, :, None] * b).sum(axis=1)
    for entry in compile_all(product.source()):
        entry.check([a, b], expected)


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
