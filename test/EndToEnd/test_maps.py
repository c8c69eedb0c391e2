"""Maps through the back end, on every target, against NumPy."""

import itertools

import numpy as np
import pytest
from arrays import DTYPES, random
from entries import (
    LAYOUT_MISMATCH,
    OK,
    POISON,
    SHAPE_MISMATCH,
    WORKSPACE_TOO_SMALL,
    guarded,
    is_intact,
    owner,
)
from stages import Stages, generic


def multiply_add(shape, element="f32"):
    t = f"tensor<{shape}{element}>"
    kind = "f" if "f" in element else "i"
    return f"""func.func @main(%x: {t}, %y: {t}) -> {t} {{
      %p = arith.mul{kind} %x, %y : {t}
      %s = arith.add{kind} %p, %x : {t}
      return %s : {t}
    }}"""


def test_dynamic_lengths(entry):
    main = entry(multiply_add("?x"))
    for length in [0, 1, 3, 7, 31, 32, 100, 1023, 1025, 4099, 300001]:
        x, y = random(2, length)
        x, y = x.copy(), y.copy()
        main.check([x, y], x * y + x)


@pytest.mark.parametrize(
    "shape", [(), (0,), (1,), (3, 0, 2), (7, 1, 5), (1024,), (131075,), (257, 512)]
)
def test_static_shapes(entry, shape):
    x, y = random(*shape), random(*shape) + np.float32(1)
    main = entry(multiply_add("".join(f"{size}x" for size in shape)))
    main.check([x, np.asarray(y)], x * y + x)


@pytest.mark.parametrize("element", DTYPES)
def test_element_types(entry, element):
    x, y = (random(1003, seed, dtype=DTYPES[element])[:, 0].copy() for seed in (1, 2))
    entry(multiply_add("?x", element)).check([x, y], x * y + x)


def test_booleans_and_mixed_widths(entry):
    main = entry("""
    func.func @main(%x: tensor<?xf64>, %m: tensor<?xi1>)
        -> (tensor<?xi1>, tensor<?xf32>) {
      %n = arith.negf %x : tensor<?xf64>
      %less = arith.cmpf olt, %x, %n : tensor<?xf64>
      %both = arith.andi %less, %m : tensor<?xi1>
      %s = arith.select %m, %x, %n : tensor<?xi1>, tensor<?xf64>
      %t = arith.truncf %s : tensor<?xf64> to tensor<?xf32>
      return %both, %t : tensor<?xi1>, tensor<?xf32>
    }""")
    x, m = random(1003, dtype=np.float64), random(1003, 1)[:, 0] > 0
    main.check([x, m], (x < 0) & m, np.where(m, x, -x).astype(np.float32))


@pytest.mark.parametrize("shape", ["?x?x", "37x1184x"])
def test_strided_arguments_and_results(entry, shape):
    main = entry(multiply_add(shape))
    y = random(37, 1184)
    views = [
        lambda: random(37, 1185)[:, :1184],
        lambda: random(37 * 1184 + 1)[1:].reshape(37, 1184),
        lambda: random(1184, 37).T,
        lambda: random(37, 1184)[::-1, ::-1],
        lambda: random(37, 2368)[:, ::2],
    ]
    for view in views:
        x, result = view(), view()
        main.check([x, y], x * y + x)
        expected = view()
        expected[...] = y * y + y
        assert main.invoke([y, y], [result]) == OK
        np.testing.assert_array_equal(owner(result), owner(expected))
    row = np.broadcast_to(random(1184), y.shape)
    main.check([row, y], row * y + row)


@pytest.mark.parametrize("element", ["i8", "f64"])
def test_steps_of_either_sign(entry, element):
    main = entry(multiply_add("?x", element))
    for length, step in itertools.product([1, 32, 101], [-3, -1, 2]):
        x, y, memory = random(3, length * abs(step), dtype=DTYPES[element])
        x, y, expected = x[::step], y[:length], memory.copy()
        expected[::step] = x * y + x
        assert main.invoke([x, y], [memory[::step]]) == OK
        np.testing.assert_array_equal(memory, expected)


@pytest.mark.parametrize("sizes", [{}, dict(i=2, j=1001, k=3)])
def test_short_rows(entry, target, sizes):
    p = Stages(**sizes)
    source = p.finish(p.apply("arith.subf", p.argument("ijk"), p.argument("ik")))
    main = entry(source, *["sketch=map{grain=1001}"] * (target == "cpu"))
    shapes = itertools.product([1, 3], [15, 16, 256, 257, 1001], [1, 3, 4, 5])
    for i, j, k in [sizes.values()] if sizes else shapes:
        v = random(i, k)
        for x in random(i, j, k), random(i, j, k + 1)[:, ::-1, 1:]:
            main.check([x, v], x - v[:, None])


@pytest.mark.parametrize("sizes", [("?", "?"), (300, 517), (260, 512)])
def test_broadcast_and_transpose(entry, sizes):
    m, n = sizes
    t = f"tensor<{m}x{n}xf32>"
    types = [f"tensor<{n}x{m}xf32>", f"tensor<{m}x1xf32>", f"tensor<{n}xf32>"]
    body = """^bb0(%a: f32, %b: f32, %c: f32, %d: f32, %o: f32):
      %0 = arith.mulf %a, %b : f32
      %1 = arith.subf %0, %c : f32
      %2 = arith.mulf %1, %d : f32
      %3 = arith.addf %2, %k : f32
      %4 = arith.addf %3, %o : f32
      linalg.yield %4 : f32"""
    ins = f"%x, %u, %v, %s : {', '.join(types)}, tensor<f32>"
    main = entry(f"""
    func.func @main(%x: {types[0]}, %u: {types[1]}, %v: {types[2]},
                    %s: tensor<f32>, %k: f32, %y: {t}) -> {t} {{
      %r = {generic("ji, i0, j, -> ij", ins, f"%y : {t}", body, t)}
      return %r : {t}
    }}""")
    for rows, columns in [(1, 1), (5, 3), (0, 4), (300, 516)] if m == "?" else [sizes]:
        x, u, v = random(columns, rows), random(rows, 1), random(columns)
        s, k, y = random(), np.array(3, np.float32), random(rows, columns)
        main.check([x, u, v, s, k, y], (x.T * u - v) * s + k + y)


def test_named_ops(entry):
    main = entry("""
    func.func @main(%x: tensor<5x9xf32>, %v: tensor<5xf32>) -> tensor<9x5xf32> {
      %two = arith.constant 2.0 : f32
      %half = arith.constant dense<0.5> : tensor<9x5xf32>
      %e = tensor.empty() : tensor<9x5xf32>
      %f = linalg.fill ins(%two : f32) outs(%e : tensor<9x5xf32>) -> tensor<9x5xf32>
      %t = linalg.transpose ins(%x : tensor<5x9xf32>) outs(%e : tensor<9x5xf32>)
          permutation = [1, 0]
      %b = linalg.broadcast ins(%v : tensor<5xf32>) outs(%e : tensor<9x5xf32>)
          dimensions = [0]
      %a = linalg.add ins(%t, %b : tensor<9x5xf32>, tensor<9x5xf32>)
          outs(%e : tensor<9x5xf32>) -> tensor<9x5xf32>
      %m = linalg.map { arith.subf } ins(%a, %f : tensor<9x5xf32>, tensor<9x5xf32>)
          outs(%e : tensor<9x5xf32>)
      %w = linalg.elementwise kind=#linalg.elementwise_kind<mul>
          ins(%m, %half : tensor<9x5xf32>, tensor<9x5xf32>)
          outs(%e : tensor<9x5xf32>) -> tensor<9x5xf32>
      %c = linalg.copy ins(%w : tensor<9x5xf32>) outs(%e : tensor<9x5xf32>)
          -> tensor<9x5xf32>
      return %c : tensor<9x5xf32>
    }""")
    x, v = random(5, 9), random(5)
    main.check([x, v], (x.T + v - 2) / 2)


def test_results_that_repeat_or_are_arguments(entry):
    t = "tensor<?xf32>"
    main = entry(f"""func.func @main(%x: {t}, %k: i32) -> ({t}, i1, {t}, {t}, i32) {{
      %n = arith.negf %x : {t}
      %square = arith.muli %k, %k : i32
      %less = arith.cmpi slt, %k, %square : i32
      return %n, %less, %x, %n, %square : {t}, i1, {t}, {t}, i32
    }}""")
    x = random(77)
    main.check([x, np.array(7, np.int32)], -x, True, x, -x, np.int32(49))


def test_result_is_an_argument_in_place(entry):
    x, y = random(100003), random(100003) + 1
    expected = x * y + x
    assert entry(multiply_add("?x")).invoke([x, y], [x]) == OK
    np.testing.assert_array_equal(x, expected)


THROUGH_A_TEMPORARY = """
func.func @main(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %t = memref.alloc(%n) : memref<?xf32>
  linalg.negf ins(%x : memref<?xf32>) outs(%t : memref<?xf32>)
  linalg.mul ins(%t, %t : memref<?xf32>, memref<?xf32>) outs(%t : memref<?xf32>)
  linalg.negf ins(%t : memref<?xf32>) outs(%y : memref<?xf32>)
  memref.dealloc %t : memref<?xf32>
  return
}"""


@pytest.mark.parametrize("optimize", ["false", "true"])
def test_overlapping_memrefs(entry, optimize):
    main = entry(THROUGH_A_TEMPORARY, f"optimize={optimize}")
    for shift in [0, 1, -1, 64, 4999, 5000]:
        memory = random(10100)
        x, y = memory[4:5004], memory[4 + shift : 5004 + shift]
        expected = memory.copy()
        expected[4 + shift : 5004 + shift] = -(x * x)
        assert main.invoke([x, y]) == OK
        np.testing.assert_array_equal(memory, expected)


@pytest.mark.parametrize("optimize", ["false", "true"])
def test_a_named_map_may_read_its_output(entry, optimize):
    t, m = "tensor<70xf32>", "memref<70xf32>"
    body = """(%in: f32, %old: f32) {
      %new = arith.subf %old, %in : f32
      linalg.yield %new : f32
    }"""
    source = f"""func.func @main(%x: {t}, %y: {t}, %a: {m}, %b: {m}) -> {t} {{
      %r = linalg.map ins(%x : {t}) outs(%y : {t}) {body}
      linalg.map ins(%a : {m}) outs(%b : {m}) {body}
      return %r : {t}
    }}"""
    x, y, a, b = random(4, 70)
    expected, result = b - a, np.empty_like(x)
    assert entry(source, f"optimize={optimize}").invoke([x, y, a, b], [result]) == OK
    np.testing.assert_array_equal(result, y - x)
    np.testing.assert_array_equal(b, expected)


@pytest.mark.parametrize("optimize", ["false", "true"])
def test_transpose_in_place(entry, optimize):
    t = "memref<70x70xf32>"
    source = f"""func.func @main(%x: {t}) {{
      %t = memref.alloc() : {t}
      linalg.transpose ins(%x : {t}) outs(%t : {t}) permutation = [1, 0]
      memref.copy %t, %x : {t} to {t}
      memref.dealloc %t : {t}
      return
    }}"""
    x = random(70, 70)
    assert entry(source, f"optimize={optimize}").invoke([x]) == OK
    np.testing.assert_array_equal(x, random(70, 70).T)


def test_statuses(entry):
    def check(main, status, arguments, results, **keywords):
        assert main.invoke(arguments, results, **keywords) == status
        assert (owner([*arguments, *results][-1]) == POISON).all()

    def out(size):
        return guarded([size], np.float32)

    dynamic, static = entry(multiply_add("?x")), entry(multiply_add("8x"))
    check(dynamic, SHAPE_MISMATCH, [random(8), random(7)], [out(8)])
    check(dynamic, SHAPE_MISMATCH, [random(8), random(8)], [out(7)])
    check(static, SHAPE_MISMATCH, [random(7), random(8)], [out(8)])
    main = entry(THROUGH_A_TEMPORARY, "optimize=false")
    check(main, SHAPE_MISMATCH, [random(8), out(9)], [])
    check(main, LAYOUT_MISMATCH, [random(16)[::2], out(8)], [])
    check(main, WORKSPACE_TOO_SMALL, [random(100), out(100)], [], workspace_bytes=399)


BODIES = {
    "branch": (
        """%odd = arith.trunci %a : i32 to i1
        %r = scf.if %odd -> i32 { scf.yield %b : i32 } else { scf.yield %a : i32 }""",
        lambda a, b: np.where(a & 1, b, a),
    ),
    "division": ("%r = arith.floordivsi %a, %b : i32", lambda a, b: a // b),
    "guarded division": (
        """%zero = arith.constant 0 : i32
        %safe = arith.cmpi ne, %a, %zero : i32
        %r = scf.if %safe -> i32 {
          %q = arith.ceildivsi %b, %a : i32
          scf.yield %q : i32
        } else { scf.yield %zero : i32 }""",
        lambda a, b: np.where(a, -(-b // np.where(a, a, 1)), 0),
    ),
    "for": (
        """%zero = arith.constant 0 : i32
        %one = arith.constant 1 : i32
        %r = scf.for %k = %zero to %b step %one iter_args(%s = %a) -> i32 : i32 {
          %next = arith.addi %s, %k : i32
          scf.yield %next : i32
        }""",
        lambda a, b: a + b * (b - 1) // 2,
    ),
    "while": (
        """%r = scf.while (%s = %a) : (i32) -> i32 {
          %more = arith.cmpi sge, %s, %b : i32
          scf.condition(%more) %s : i32
        } do { ^bb0(%s: i32):
          %next = arith.subi %s, %b : i32
          scf.yield %next : i32
        }""",
        lambda a, b: np.where(a < b, a, a % b),
    ),
    "index": (
        """%i = linalg.index 0 : index
        %j = linalg.index 1 : index
        %k = affine.apply affine_map<(i, j) -> (i * 1000 + j)>(%i, %j)
        %r = arith.index_cast %k : index to i32""",
        lambda a, b: np.add.outer(np.arange(len(a)) * 1000, np.arange(a.shape[1])),
    ),
    "vector index": (
        """%i = linalg.index 0 : index
        %j = linalg.index 1 : index
        %k = arith.subi %i, %j : index
        %r = arith.index_cast %k : index to i32""",
        lambda a, b: np.subtract.outer(np.arange(len(a)), np.arange(a.shape[1])),
    ),
    "gather": (
        """%i = linalg.index 0 : index
        %j = arith.index_cast %b : i32 to index
        %r = tensor.extract %x[%i, %j] : tensor<?x?xi32>""",
        lambda a, b: np.take_along_axis(a, b, 1),
    ),
}


@pytest.mark.parametrize("name", BODIES)
def test_bodies(entry, name):
    ops, reference = BODIES[name]
    t = "tensor<?x?xi32>"
    body = f"^bb0(%a: i32, %b: i32, %o: i32): {ops}\n linalg.yield %r : i32"
    main = entry(f"""func.func @main(%x: {t}, %y: {t}) -> {t} {{
      %z = {generic("ij, ij -> ij", f"%x, %y : {t}, {t}", f"%x : {t}", body, t)}
      return %z : {t}
    }}""")
    for shape in [(3, 37), (130, 516)]:
        a = random(*shape, dtype=np.int32)
        b = np.abs(a[::-1]) % 7 + 1
        main.check([a, b], reference(a, b).astype(np.int32))


@pytest.mark.parametrize("shape", ["?x?x", "64x1031x", "64x1032x"])
@pytest.mark.parametrize(("width", "unroll"), [(1, 1), (2, 4), (4, 2), (16, 2)])
def test_forced_schedules(entry, target, shape, width, unroll):
    more = "threads=96" if target == "cuda" else "grain=1001"
    main = entry(
        multiply_add(shape), f"sketch=map{{width={width},unroll={unroll},{more}}}"
    )
    sizes = shape.split("x")[:2]
    for size in [(1, 5), (63, 1031)] if "?" in shape else [map(int, sizes)]:
        x = random(*size)
        main.check([x, x + 1], x * (x + 1) + x)


def test_host_loop_over_maps(entry):
    t = "tensor<?x?xi32>"
    main = entry(f"""func.func @main(%x: {t}, %n: index, %negate: i1) -> {t} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %a, %b = scf.for %i = %c0 to %n step %c1 iter_args(%p = %x, %q = %x)
          -> ({t}, {t}) {{
        %t = linalg.transpose ins(%p : {t}) outs(%q : {t}) permutation = [1, 0]
        %s = arith.addi %t, %q : {t}
        scf.yield %q, %s : {t}, {t}
      }}
      %r = scf.if %negate -> {t} {{
        %d = arith.subi %a, %b : {t}
        scf.yield %d : {t}
      }} else {{
        scf.yield %b : {t}
      }}
      return %r : {t}
    }}""")
    x = random(50, 50, dtype=np.int32)
    for trips, negate in [(0, False), (1, True), (5, False), (6, True)]:
        a = b = x
        for _ in range(trips):
            a, b = b, a.T + b
        main.check([x, np.array(trips), np.array(negate)], a - b if negate else b)


def test_slices_and_reshapes(entry):
    main = entry("""
    func.func @main(%x: tensor<?x6xf32>, %n: index)
        -> (tensor<?xf32>, tensor<?x6xf32>) {
      %s = tensor.extract_slice %x[1, 0] [%n, 3] [1, 2]
          : tensor<?x6xf32> to tensor<?x3xf32>
      %m = arith.negf %s : tensor<?x3xf32>
      %flat = tensor.collapse_shape %m [[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
      %y = tensor.insert_slice %m into %x[0, 3] [%n, 3] [1, 1]
          : tensor<?x3xf32> into tensor<?x6xf32>
      return %flat, %y : tensor<?xf32>, tensor<?x6xf32>
    }""")
    x = random(9, 6)
    y = x.copy()
    y[:8, 3:] = -x[1:, ::2]
    main.check([x, np.array(8)], y[:8, 3:].ravel(), y)
    results = [guarded([27], np.float32), guarded([9, 6], np.float32)]
    assert main.invoke([x, np.array(9)], results) == SHAPE_MISMATCH


def test_more_than_2_to_the_31_elements(entry, target):
    if target == "cpu":
        pytest.skip("needs 2 GB of memory for each buffer")
    x = np.resize(np.arange(251, dtype=np.uint8).view(np.int8), 2**31 + 4099)
    for shape in ["?x", f"{len(x)}x"]:
        result = guarded(x.shape, np.int8)
        assert entry(multiply_add(shape, "i8")).invoke([x, x], [result]) == OK
        assert np.array_equal(result, x * x + x)


class RandomProgram:
    """A graph of integer maps over shapes made of two sizes, and its value."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.kind = "memref" if seed % 2 else "tensor"
        self.is_dynamic = bool(seed % 4 // 2)
        self.sizes = {"i": 19, "j": int(self.random.choice([19, 36]))}
        self.lines, self.values, self.inputs, self.parameters = [], {}, [], []
        for dims in ["ij", "ij", "ji", "i", "j"]:
            name = f"%x{len(self.inputs)}"
            shape = [self.sizes[dim] for dim in dims]
            self.inputs.append(self.random.integers(-9, 9, shape, np.int32))
            self.values[name] = dims, self.inputs[-1].copy()
            self.parameters.append(name)
        for index, dim in enumerate("ij"):
            self.lines.append(f"%c{index} = arith.constant {index} : index")
            self.lines.append(
                f"%{dim} = {self.kind}.dim %x0, %c{index} : {self.type('%x0')}"
            )
        for index in range(self.random.integers(3, 12)):
            self.add_map(f"%v{index}")
        names = list(self.values)
        self.results = [names[-1], *self.random.choice(names, seed % 3)]

    def type(self, name):
        dims = self.values[name][0]
        shape = "".join("?x" if self.is_dynamic else f"{self.sizes[d]}x" for d in dims)
        return f"{self.kind}<{shape}i32>"

    def add_map(self, name):
        dims = str(self.random.choice(["ij", "ij", "ji", "i", "j"]))
        usable = [n for n, (d, _) in self.values.items() if set(d) <= set(dims)]
        lhs, rhs = self.random.choice(usable[-4:]), self.random.choice(usable)
        shape = [self.sizes[dim] for dim in dims]
        ones = np.ones(shape, np.int32)
        reads, arrays = [], []
        for operand in (lhs, rhs):
            read, array = self.values[operand]
            if len(read) == 2 and len(set(shape)) == 1 and self.random.integers(2):
                read = read[::-1]
            reads.append(read)
            arrays.append(np.einsum(f"{read},{dims}->{dims}", array, ones))
        op, function = [("addi", np.add), ("muli", np.multiply), ("subi", np.subtract)][
            self.random.integers(3)
        ]
        index = np.indices(shape, np.int32)[dims.index(min(dims))]
        value = function(*arrays) ^ index
        body = f"""^bb0(%a: i32, %b: i32, %o: i32):
          %p = arith.{op} %a, %b : i32
          %q = linalg.index 0 : index
          %r = arith.index_cast %q : index to i32
          %s = arith.xori %p, %r : i32
          linalg.yield %s : i32"""
        if self.random.integers(2):
            value, body = function(*arrays), body.replace("yield %s", "yield %p")
            body = "\n".join(body.split("\n")[k] for k in (0, 1, 5))

        # A memref is overwritten unless that races with the map's own reads.
        racing = {n for n, r in zip((lhs, rhs), reads, strict=True) if r != dims}
        old = [n for n, (d, _) in self.values.items() if d == dims and n not in racing]
        is_reused = self.kind == "memref" and old and self.random.integers(2)
        name = self.random.choice(old) if is_reused else name
        ins = f"{lhs}, {rhs} : {self.type(lhs)}, {self.type(rhs)}"
        self.values[name] = dims, value
        maps, type = f"{reads[0]}, {reads[1]} -> {dims}", self.type(name)
        sizes = ", ".join(f"%{dim}" for dim in dims) if self.is_dynamic else ""
        if self.kind == "tensor":
            self.lines.append(f"{name}e = tensor.empty({sizes}) : {type}")
            map = generic(maps, ins, f"{name}e : {type}", body, type)
            self.lines.append(f"{name} = {map}")
            return
        if not is_reused:
            self.lines.append(f"{name} = memref.alloc({sizes}) : {type}")
        self.lines.append(generic(maps, ins, f"{name} : {type}", body))

    def source(self):
        parameters = ", ".join(f"{n}: {self.type(n)}" for n in self.parameters)
        types = ", ".join(map(self.type, self.results))
        body = "\n".join(self.lines)
        return f"""func.func @main({parameters}) -> ({types}) {{
          {body}
          return {", ".join(self.results)} : {types}
        }}"""


@pytest.mark.parametrize("seed", range(24))
def test_random_graphs(entry, seed):
    program = RandomProgram(seed)
    expected = [program.values[name][1] for name in program.results]
    results = [guarded(array.shape, np.int32) for array in expected]
    main = entry(program.source(), "optimize=false")
    assert main.invoke(program.inputs, results) == OK
    for result, array in zip(results, expected, strict=True):
        np.testing.assert_array_equal(result, array)
        assert is_intact(result)
    for name, array in zip(program.parameters, program.inputs, strict=True):
        np.testing.assert_array_equal(array, program.values[name][1])
