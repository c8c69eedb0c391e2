"""Scalar programs of the kinds that compilers have got wrong."""

from typing import NamedTuple

import numpy as np

INF, NAN = np.inf, np.nan
DTYPES = {
    "i8": np.int8,
    "i32": np.int32,
    "i64": np.int64,
    "index": np.int64,
    "f32": np.float32,
}


class Case(NamedTuple):
    """`body` computes %r from %x, %y and %z. A sample is inputs, then the result."""

    types: list[str]
    body: str
    samples: list[tuple]

    def declare(self):
        pairs = zip("xyz", self.types[:-1], strict=False)
        return ", ".join(f"%{name}: {type}" for name, type in pairs)

    def function(self, name):
        result = self.types[-1]
        return f"""func.func @{name}({self.declare()}) -> {result} {{
          {self.body}
          return %r : {result}
        }}\n"""

    def columns(self):
        pairs = zip(zip(*self.samples, strict=True), self.types, strict=True)
        return [np.array(column, DTYPES[type]) for column, type in pairs]


def assert_same_bits(actual, expected):
    """NaNs may differ in their payloads."""
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert (np.signbit(actual) == np.signbit(expected))[~np.isnan(expected)].all()


def with_constant(op, constant, type, samples, flags=""):
    body = f"""%c = arith.constant {constant} : {type}
               %r = {op} %x, %c {flags} : {type}"""
    return Case([type, type], body, samples)


def invariant_division(op, result):
    body = f"""%zero = arith.constant 0 : i32
               %one = arith.constant 1 : i32
               %r = scf.for %i = %zero to %z step %one
                   iter_args(%s = %x) -> i32 : i32 {{
                 %q = arith.{op} %x, %y : i32
                 %t = arith.addi %s, %q : i32
                 scf.yield %t : i32
               }}"""
    return Case(["i32"] * 4, body, [(7, 0, 0, 7), (7, 4, 2, result)])


def guarded_shift(op, type, shifted):
    """The amount has 64 bits, and `shifted` is what 2 makes of 24."""
    narrow = "%n = arith.trunci %y : i64 to i32" if type == "i32" else ""
    body = f"""%width = arith.constant {type[1:]} : i64
               %zero = arith.constant 0 : {type}
               {narrow}
               %s = arith.{op} %x, {"%n" if narrow else "%y"} : {type}
               %fits = arith.cmpi ult, %y, %width : i64
               %r = arith.select %fits, %s, %zero : {type}"""
    samples = [(24, 2, shifted), (24, 64, 0), (24, 2**32 + 2, 0), (24, -(2**63), 0)]
    return Case([type, "i64", type], body, samples)


CHAINED_SELECTS = "\n".join(
    [
        "%c = arith.cmpi slt, %x, %y : i32",
        "%s0 = arith.addi %x, %y : i32",
        *(f"%s{i + 1} = arith.select %c, %s{i}, %s{i} : i32" for i in range(39)),
        "%r = arith.select %c, %s39, %s39 : i32",
    ]
)

CASES = {
    "merged_nsw": Case(
        ["i8", "i8"],
        """%c = arith.constant 100 : i8
           %a = arith.addi %x, %c overflow<nsw> : i8
           %r = arith.addi %a, %c overflow<nsw> : i8""",
        [(-100, 100)],
    ),
    "index_cast_and_back": Case(
        ["index", "index"],
        """%a = arith.index_cast %x : index to i8
           %r = arith.index_cast %a : i8 to index""",
        [(256, 0)],
    ),
    "merged_nuw": Case(
        ["i32", "i8"],
        """%a = arith.trunci %x : i32 to i16
           %r = arith.trunci %a overflow<nuw> : i16 to i8""",
        [(65536, 0)],
    ),
    "invariant_remsi": invariant_division("remsi", 13),
    "invariant_remui": invariant_division("remui", 13),
    "invariant_floordivsi": invariant_division("floordivsi", 9),
    "ceildivsi": with_constant(
        "arith.ceildivsi", 1189465982, "i64", [(-(2**63), -7754212542)]
    ),
    "fourth_power": with_constant("math.powf", 4.0, "f32", [(-2, 16)]),
    "half_power": with_constant("math.powf", 0.5, "f32", [(-0.0, 0.0), (-INF, INF)]),
    "zero_to_zero": Case(["f32"] * 3, "%r = math.powf %x, %y : f32", [(0, 0, 1)]),
    "maxnumf": with_constant("arith.maxnumf", "0xFF800000", "f32", [(NAN, -INF)]),
    "float_times_zero": with_constant(
        "arith.mulf", 0.0, "f32", [(-1, -0.0)], "fastmath<nnan,ninf>"
    ),
    "signed_half": with_constant("arith.divsi", 2, "i32", [(-1, 0)]),
    "product_over": Case(
        ["i32"] * 4,
        """%a = arith.muli %x, %y : i32
           %r = arith.divsi %a, %z : i32""",
        [(2, 1, 2, 1)],
    ),
    "log_of_exp": Case(
        ["f32", "f32"],
        """%a = math.exp %x : f32
           %r = math.log %a : f32""",
        [(89, INF)],
    ),
    "log_of_power": Case(
        ["f32", "f32"],
        """%a = math.powf %x, %x : f32
           %r = math.log %a : f32""",
        [(-1.5, NAN)],
    ),
    "strict_beside_contracted": Case(
        ["f32"] * 4,
        """%p = arith.mulf %x, %y fastmath<contract> : f32
           %fused = arith.addf %p, %z fastmath<contract> : f32
           %q = arith.mulf %x, %y : f32
           %strict = arith.addf %q, %z : f32
           %c = arith.cmpf ogt, %fused, %z : f32
           %r = arith.select %c, %strict, %fused : f32""",
        [(1 + 2**-12, 1 + 2**-12, -1, 2**-11)],
    ),
    "zero_in_two_scopes": Case(
        ["i32"] * 3,
        """%zero = arith.constant 0 : i32
           %c = arith.cmpi ne, %y, %zero : i32
           %a = scf.if %c -> i32 {
             %q = arith.divui %x, %y : i32
             %none = arith.subi %q, %q : i32
             %s = arith.maxsi %q, %none : i32
             scf.yield %s : i32
           } else {
             scf.yield %x : i32
           }
           %r = arith.maxsi %a, %zero : i32""",
        [(12, 4, 3), (-5, 0, 0)],
    ),
    "fact_under_a_branch": Case(
        ["i32", "i32"],
        """%three = arith.constant 3 : i32
           %c = arith.cmpi eq, %x, %three : i32
           %r = scf.if %c -> i32 {
             %f = arith.muli %x, %x : i32
             scf.yield %f : i32
           } else {
             %g = arith.shli %x, %three : i32
             scf.yield %g : i32
           }""",
        [(4, 32), (3, 9)],
    ),
    "loop_that_may_not_end": Case(
        ["i32", "i32"],
        """%zero = arith.constant 0 : i32
           %two = arith.constant 2 : i32
           scf.while (%v = %x) : (i32) -> () {
             %c = arith.cmpi ne, %v, %zero : i32
             scf.condition(%c)
           } do {
             scf.yield %x : i32
           }
           %r = arith.addi %x, %two : i32""",
        [(0, 2)],
    ),
    "chained_selects": Case(["i32"] * 3, CHAINED_SELECTS, [(2, 3, 5)]),
    "cancelling_sum": Case(
        ["i32"] * 3,
        """%zero = arith.constant 0 : i32
           %minus = arith.subi %zero, %x : i32
           %a = arith.addi %y, %minus : i32
           %r = arith.addi %x, %a : i32""",
        [(2**31 - 1, 5, 5)],
    ),
    **{
        f"guarded_{op}_{type}": guarded_shift(op, type, shifted)
        for op, shifted in [("shli", 96), ("shrui", 6)]
        for type in ("i32", "i64")
    },
    "shift_into_the_sign": Case(
        ["i32", "i64"],
        """%c = arith.constant 31 : i32
           %s = arith.shli %x, %c overflow<nsw> : i32
           %r = arith.extsi %s : i32 to i64""",
        [(0, 0), (-1, -(2**31))],
    ),
    **{
        f"{op}_to_one_bit": Case(
            ["f32", "i32"],
            f"""%b = arith.{op} %x : f32 to i1
                %r = arith.extui %b : i1 to i32""",
            [(0, 0), (0.5, 0), (one, 1), (1.5 * one, 1)],
        )
        for op, one in [("fptoui", 1), ("fptosi", -1)]
    },
    "integer_times_zero": with_constant("arith.muli", 0, "i32", [(9, 0)]),
}
