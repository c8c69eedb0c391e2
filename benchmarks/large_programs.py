"""Functions that are long or deep, to show how the compiler itself scales."""

# Each piece has the same redundancies, in ops and types that nothing else uses.
PIECE = """
  %k{n} = arith.constant {n} : i32
  %a{n} = arith.muli %v{p}, %x : i32
  %b{n} = arith.muli %x, %v{p} : i32
  %y{n} = arith.xori %a{n}, %k{n} : i32
  %d{n} = arith.xori %y{n}, %k{n} : i32
  memref.store %d{n}, %m[%i] : memref<?xi32>
  %e{n} = memref.load %m[%i] : memref<?xi32>
  %g{n} = arith.mulf %f{p}, %one : f32
  %t{n} = arith.cmpi slt, %e{n}, %k{n} : i32
  %f{n} = scf.if %t{n} -> f32 {{
    %h = math.sqrt %g{n} : f32
    memref.store %k{n}, %m[%c0] : memref<?xi32>
    scf.yield %h : f32
  }} else {{
    scf.yield %g{n} : f32
  }}
  %s{n}:2 = scf.for %j = %c0 to %i step %c1
      iter_args(%u = %b{n}, %dead = %wide) -> (i32, f64) {{
    %w = arith.divui %x, %u : i32
    %z = arith.addf %dead, %dead : f64
    scf.yield %w, %z : i32, f64
  }}
  %v{n} = scf.index_switch %c1 -> i32
  default {{
    scf.yield %s{n}#0 : i32
  }}"""
OPS_IN_PIECE = 20


def with_redundancies(ops: int) -> str:
    pieces = (PIECE.format(n=n + 1, p=n) for n in range(ops // OPS_IN_PIECE))
    last = ops // OPS_IN_PIECE
    return f"""
func.func @main(%v0: i32, %f0: f32, %x: i32, %i: index, %m: memref<?xi32>)
    -> (i32, f32) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %wide = arith.constant 1.0 : f64{"".join(pieces)}
  return %v{last}, %f{last} : i32, f32
}}
"""


def find_survivors(optimized: str, ops: int) -> dict[str, int]:
    """The redundancies that are left in the optimized `with_redundancies(ops)`."""
    gone = ("arith.xori", "memref.load", "arith.mulf", "arith.addf", "scf.index_switch")
    needed = {"arith.muli": ops // OPS_IN_PIECE, **dict.fromkeys(gone, 0)}
    extra = {name: optimized.count(name) - count for name, count in needed.items()}
    return {name: count for name, count in extra.items() if count}


LINKS = {
    "integer": ("i32", "arith.xori {v}, %x : i32", "arith.muli {v}, {v} : i32"),
    "float": ("f32", "arith.addf {v}, %x : f32", "math.sqrt {v} : f32"),
    "tensor": (
        "tensor<?xf32>",
        "arith.addf {v}, {v} : tensor<?xf32>",
        "math.sqrt {v} : tensor<?xf32>",
    ),
    "linalg": (
        "tensor<?xf32>",
        "linalg.add ins({v}, %x : {t}, {t}) outs({v} : {t}) -> {t}",
        "linalg.map ins({v} : {t}) outs({v} : {t}) (%e: f32, %o: f32) {{\n"
        "%three = arith.constant 3.0 : f32\n%s = arith.addf %e, %three : f32\n"
        "%r = math.sqrt %s : f32\nlinalg.yield %r : f32 }}",
    ),
}


def chain(kind: str, ops: int) -> str:
    """Each op uses the one before. A needless select at the start must go."""
    type, *links = LINKS[kind]
    body = "\n".join(
        f"  %v{n + 1} = {links[n % 2].format(v=f'%v{n}', t=type)}" for n in range(ops)
    )
    condition = "tensor<?xi1>" if "tensor" in type else "i1"
    return f"""
func.func @main(%x: {type}, %c: {condition}) -> {type} {{
  %same = arith.select %c, %x, %x : {condition}, {type}
  %v0 = arith.{"muli" if type == "i32" else "mulf"} %same, %same : {type}
{body}
  return %v{ops} : {type}
}}
"""


def early_returns(count: int) -> str:
    """A flat list of blocks, which as branches would nest `count` deep."""
    blocks = "".join(
        f"""
^test{n}:
  %k{n} = arith.constant {n} : i32
  %same{n} = arith.select %p, %x, %x : i32
  %c{n} = arith.cmpi eq, %same{n}, %k{n} : i32
  cf.cond_br %c{n}, ^exit{n}, ^test{n + 1}
^exit{n}:
  memref.store %k{n}, %m[] : memref<i32>
  return"""
        for n in range(count)
    )
    header = "func.func @main(%x: i32, %p: i1, %m: memref<i32>) {\n  cf.br ^test0"
    return f"{header}{blocks}\n^test{count}:\n  return\n}}\n"


# What opens each kind of region, and what closes it.
REGIONS = {
    "scf.if": ("%c{n} = memref.load %flag[] : memref<i1>\nscf.if %c{n} {{", "}"),
    "scf.index_switch": (
        "%c{n} = memref.load %size[] : memref<index>\n"
        "scf.index_switch %c{n} default {{",
        "}",
    ),
    "scf.for": ("scf.for %i{n} = %zero to %n step %one {{", "}"),
    "scf.while": (
        "scf.while : () -> () {{\n%c = memref.load %flag[] : memref<i1>\n"
        "scf.condition(%c)\n}} do {{",
        "scf.yield\n}",
    ),
    "scf.parallel": ("scf.parallel (%i{n}) = (%zero) to (%n) step (%one) {{", "}"),
    "scf.forall": ("scf.forall (%i{n}) in (%n) {{", "}"),
    "scf.execute_region": ("scf.execute_region {{", "scf.yield\n}"),
    "affine.for": ("affine.for %i{n} = 0 to %n {{", "}"),
    "affine.if": ("affine.if affine_set<()[s] : (s - {n} >= 0)>()[%n] {{", "}"),
    "affine.parallel": ("affine.parallel (%i{n}) = (0) to (symbol(%n)) {{", "}"),
}


def nest(kind: str, depth: int) -> str:
    """Regions inside one another. A needless select in the innermost must go."""
    opening, closing = REGIONS[kind]
    lines = [
        "func.func @main(%n: index, %p: i1, %flag: memref<i1>, %size: memref<index>) {",
        "%zero = arith.constant 0 : index",
        "%one = arith.constant 1 : index",
    ]
    for n in range(depth):
        lines += [opening.format(n=n), "memref.store %p, %flag[] : memref<i1>"]
        lines += ["func.call @opaque() : () -> ()"]
    lines += ["%same = arith.select %p, %n, %n : index"]
    lines += ["memref.store %same, %size[] : memref<index>", *[closing] * depth]
    return "\n".join(["func.func private @opaque()", *lines, "return", "}\n"])
