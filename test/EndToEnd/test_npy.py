"""superopt-run exchanges arrays with NumPy without changing them."""

import ml_dtypes
import numpy as np
import pytest

DTYPES = {
    "i1": "?",
    "i8": "i1",
    "i16": "i2",
    "i32": "i4",
    "i64": "i8",
    "index": "i8",
    "f16": "f2",
    "f32": "f4",
    "f64": "f8",
}


def identity(types):
    names = ", ".join(f"%a{i}" for i in range(len(types)))
    arguments = ", ".join(f"%a{i}: {type}" for i, type in enumerate(types))
    results = ", ".join(types)
    return (
        f"func.func @main({arguments}) -> ({results}) {{ return {names} : {results} }}"
    )


def sample(dtype, shape):
    values = np.random.default_rng(0).integers(-3, 4, shape) * 37.25
    return np.asarray(values).astype(dtype)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("endian", "<>")
def test_types_and_orders(run, target, order, endian):
    inputs = [sample(endian + d, (2, 3, 5)).copy(order) for d in DTYPES.values()]
    program = identity([f"tensor<2x?x5x{name}>" for name in DTYPES])
    outputs = run(program, inputs, f"--target={target}", outputs=len(inputs))
    for given, output in zip(inputs, outputs, strict=True):
        expected = given.astype(given.dtype.newbyteorder("<"))
        np.testing.assert_array_equal(output, expected, strict=True)


def test_scalars_and_empty_arrays(run, target):
    inputs = [np.float64(0.1), np.True_, np.float16(3), np.zeros((3, 0), "f4")]
    program = identity(["f64", "i1", "tensor<f16>", "tensor<?x?xf32>"])
    outputs = run(program, inputs, f"--target={target}", outputs=4)
    for given, output in zip(inputs, outputs, strict=True):
        np.testing.assert_array_equal(output, given, strict=True)


def test_bf16_and_unsigned(run):
    wide = np.array([0.1, 1 + 2**-8, 1 + 3 * 2**-8, -1e-39, np.inf, np.nan], "f4")
    narrow = wide.astype(ml_dtypes.bfloat16)
    program = identity(["tensor<?xbf16>", "tensor<?xbf16>", "tensor<?xi8>"])
    outputs = run(program, [wide, narrow, np.array([1, 255], "u1")], outputs=3)
    np.testing.assert_array_equal(outputs[0], narrow.astype("f4"), strict=True)
    np.testing.assert_array_equal(outputs[1], narrow.astype("f4"), strict=True)
    np.testing.assert_array_equal(outputs[2], np.array([1, -1], "i1"), strict=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_format_versions(run, tmp_path, version):
    arrays = {
        "tensor<7xf32>": sample("f4", 7),
        "tensor<3x2xf16>": sample(">f2", (2, 3)).T,
        "tensor<2x2xi1>": np.array([[0, 2], [255, 0]], "u1").view("?").T,
        "tensor<3x2xi16>": sample(">i2", (4, 6))[:0:-1, ::3],
        "tensor<2x0x3xi64>": np.zeros((2, 0, 3), ">i8", order="F"),
        "f64": np.array(0.1, ">f8"),
    }
    flags = []
    for index, array in enumerate(arrays.values()):
        with open(tmp_path / f"{index}.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)
        flags.append(f"--input={file.name}")
    outputs = run(identity(list(arrays)), [], *flags, outputs=len(arrays))
    for given, output in zip(arrays.values(), outputs, strict=True):
        assert (output.shape, output.tolist()) == (given.shape, given.tolist())


@pytest.mark.parametrize(
    ("save", "array", "cause"),
    [
        (np.save, np.zeros(2), "expected float32 elements, but the file has float64"),
        (np.save, np.zeros(2, ">c8"), "has complex64"),
        (np.save, np.array(["a", "b"]), "has strings"),
        (np.save, np.array([None, 1]), "has Python objects"),
        (np.save, np.zeros(2, "M8[s]"), "has dates"),
        (np.save, np.zeros(2, [("x", "f4")]), "structured array"),
        (np.save, np.zeros(3, "f4"), "expected 2xf32, but got 3xf32"),
        (np.savez, np.zeros(2, "f4"), "save one array with numpy.save"),
        (np.savetxt, np.zeros(2, "f4"), "not a .npy file"),
    ],
)
def test_other_files_are_refused(tool, tmp_path, save, array, cause):
    (tmp_path / "a.mlir").write_text(identity(["tensor<2xf32>"]))
    with open(tmp_path / "a.npy", "wb") as file:
        save(file, array)
    process = tool("superopt-run", tmp_path / "a.mlir", f"--input={file.name}")
    assert process.returncode == 1
    assert cause in process.stderr


@pytest.mark.parametrize(
    "layout", ["[11, 1], offset: 3", "[1, 4]", "[?, 2], offset: ?", "[?, ?]", "[-5, 1]"]
)
def test_memref_layouts(run, target, layout):
    type = f"memref<4x5xf32, strided<{layout}>>"
    program = f"""func.func @main(%a: {type}, %b: {type}) {{
      linalg.sub ins(%a, %b : {type}, {type}) outs(%b : {type})
      return
    }}"""
    a, b = sample("f4", (2, 4, 5))
    np.testing.assert_array_equal(run(program, [a, b], f"--target={target}"), a - b)
