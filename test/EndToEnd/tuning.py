"""Programs and commands for the tests of tuning."""

import json
import sqlite3
from contextlib import closing

MAP = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = math.tanh %x : tensor<?xf32>
  return %r : tensor<?xf32>
}"""

PRODUCT = """!m = tensor<96x96xf32>
func.func @main(%a: !m, %b: !m) -> !m {
  %zero = arith.constant dense<0.0> : !m
  %r = linalg.matmul ins(%a, %b : !m, !m) outs(%zero : !m) -> !m
  return %r : !m
}"""

UNFUSED = """!m = tensor<16x16xf32>
!v = tensor<16x4xf32>
func.func @main(%a: !m, %b: !m, %v: !v) -> !v {
  %square = arith.constant dense<0.0> : !m
  %zero = arith.constant dense<0.0> : !v
  %p = linalg.matmul ins(%a, %b : !m, !m) outs(%square : !m) -> !m
  %q = linalg.matmul ins(%p, %v : !m, !v) outs(%zero : !v) -> !v
  %r = arith.maximumf %q, %zero : !v
  return %r : !v
}"""


class Tuner:
    """The tools, on one database."""

    def __init__(self, tool, folder):
        self.tool, self.folder, self.db = tool, folder, folder / "tuned?.db"

    def write(self, program):
        (self.folder / "tuned.mlir").write_text(program)
        return self.folder / "tuned.mlir"

    def arguments(self, program, *flags):
        return [self.write(program), f"--db={self.db}", "--json", *flags]

    def run(self, program, *flags):
        process = self.tool("superopt-run", *self.arguments(program, *flags))
        assert process.returncode == 0, process.stderr
        return json.loads(process.stdout)

    def tune(self, program, *flags):
        return self.run(program, "--tune", *flags)

    def export(self):
        process = self.tool("superopt-db", "export", self.db)
        assert process.returncode == 0, process.stderr
        return json.loads(process.stdout)

    def execute(self, sql, *parameters):
        with closing(sqlite3.connect(self.db, timeout=60)) as connection, connection:
            return connection.execute(sql, parameters).fetchall()

    def set_winner(self, schedule, target=None):
        """Gives every kernel of the one winner this schedule."""
        plan = self.export()["winners"][0]["plan"]
        plan["schedules"] = dict.fromkeys(plan["schedules"], schedule)
        sql = "UPDATE winners SET plan = ?, target = coalesce(?, target)"
        self.execute(sql, json.dumps(plan), target)
