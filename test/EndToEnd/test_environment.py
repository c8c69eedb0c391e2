"""The caller's locale and float settings change nothing that the C API compiles."""

import contextlib
import ctypes
import locale
import subprocess

import pytest

from benchmarks import capi

SOURCE = """func.func @main(%x: f32 {superopt.range = [1.0e-40, 3.0]}) -> f32 {
  %y = math.log %x : f32
  return %y : f32
}"""


@pytest.fixture
def compile_log(library, tmp_path):
    (tmp_path / "my.costs").write_text("superopt-costs 1\narith.divf 20.5\n")
    options = ["rtol=1.5e-4", "atol=1e-4", f"costs={tmp_path / 'my.costs'}"]

    def call():
        program = capi.Program(library, SOURCE, options)
        assert "0." in program.text("accuracy")
        return program.text("accuracy"), program.text("optimized")

    return call


@contextlib.contextmanager
def numeric_locale(name):
    before = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, name)
    try:
        yield
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


def test_a_decimal_comma(compile_log, tmp_path, monkeypatch):
    # Few machines have such a locale, so this defines its numbers alone.
    (tmp_path / "numbers").write_text(
        'LC_NUMERIC\ndecimal_point "<U002C>"\nthousands_sep ""\ngrouping -1\n'
        "END LC_NUMERIC\n"
    )
    (tmp_path / "characters").write_text("CHARMAP\n<U002C> \\x2c\nEND CHARMAP\n")
    command = ["localedef", "-c", "-i", "./numbers", "-f", "./characters", "./comma"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    with numeric_locale("comma"):
        compiled = compile_log()
        assert locale.localeconv()["decimal_point"] == ","
    assert compiled == compile_log()


@pytest.mark.parametrize("bits", [0x8040, 0x4000], ids=["flush", "round up"])
def test_other_arithmetic(compile_log, bits):
    libm = ctypes.CDLL("libm.so.6")
    # The last word of an fenv_t is the register MXCSR.
    before, during = (ctypes.c_uint32 * 8)(), (ctypes.c_uint32 * 8)()
    libm.fegetenv(before)
    during[:] = [*before[:7], before[7] | bits]
    libm.fesetenv(during)
    try:
        compiled = compile_log()
        libm.fegetenv(during)
    finally:
        libm.fesetenv(before)
    assert during[7] & bits == bits
    assert compiled == compile_log()
