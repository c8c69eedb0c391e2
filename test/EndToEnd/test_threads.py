"""Functions are optimized in parallel, and nothing shows it."""

FUNCTION = """
func.func @f{index}(%x: f32, %y: f32, %n: i32) -> (f32, i32) {{
  %c = arith.constant {index}.5 : f32
  %k = arith.constant {index} : i32
  %0 = arith.mulf %x, %c : f32
  %1 = arith.mulf %y, %c : f32
  %2 = arith.addf %0, %1 : f32
  %3 = math.sqrt %y : f32
  %4 = arith.divf %2, %3 : f32
  %5 = arith.addi %n, %k : i32
  %6 = arith.addi %5, %k : i32
  return %4, %6 : f32, i32
}}
"""


def test_output_and_remarks_do_not_depend_on_threads(tool, tmp_path):
    path = tmp_path / "many.mlir"
    path.write_text("".join(FUNCTION.format(index=index) for index in range(1, 25)))

    def optimize(*flags):
        process = tool(
            "superopt-opt",
            path,
            "--superopt=fp=relaxed",
            "--remarks-filter=superopt",
            *flags,
        )
        assert process.returncode == 0, process.stderr
        return process.stdout, sorted(process.stderr.splitlines())

    serial = optimize("--mlir-disable-threading")
    assert sum("Extracted" in line for line in serial[1]) >= 24
    assert optimize() == serial
    assert optimize() == serial
