"""The entry convention, through the C API."""

import numpy as np
import pytest

from benchmarks.capi import Context, Program, View

SUBTRACT = """
!m = tensor<?x?xf32>
func.func @main(%a: !m, %b: !m) -> !m {
  %r = linalg.sub ins(%a, %b : !m, !m) outs(%a : !m) -> !m
  return %r : !m
}
"""
SIZE = 120_000
SHAPE = (97, 1031)

# Where a matrix lies in a buffer of SIZE elements: its first one and its strides.
LAYOUTS = {
    "dense": (0, (1031, 1)),
    "offset": (1, (1031, 1)),
    "padded": (0, (1185, 1)),
    "transposed": (3, (1, 97)),
    "reversed": (SIZE - 1, (-1185, -1)),
}


@pytest.fixture
def program(library, target):
    return Program(library, SUBTRACT, [f"target={target}"])


@pytest.fixture
def buffers():
    return np.random.default_rng(0).standard_normal((3, SIZE), np.float32)


@pytest.fixture
def torch(target):
    if target != "cuda":
        pytest.skip("unsupported: only for a GPU")
    return pytest.importorskip("torch")


def view(memory, layout):
    first, strides = LAYOUTS[layout]
    return View(memory.address + 4 * first, SHAPE, strides)


def positions(layout):
    first, strides = LAYOUTS[layout]
    rows, columns = np.indices(SHAPE)
    return first + rows * strides[0] + columns * strides[1]


def test_any_layouts(library, program, place, buffers):
    a, b = place(buffers[0]), place(buffers[1])
    for given in LAYOUTS:
        for wanted in LAYOUTS:
            out = place(buffers[2])
            arguments = [view(a, given), view(b, wanted)]
            program.bind(Context(pool=library.pool), arguments, [view(out, wanted)])()
            # What lies between the elements must stay as it was.
            expected = buffers[2].copy()
            expected[positions(wanted)] = (
                buffers[0][positions(given)] - buffers[1][positions(wanted)]
            )
            np.testing.assert_array_equal(out.read(), expected, f"{given} {wanted}")
    np.testing.assert_array_equal(a.read(), buffers[0])


def test_output_is_an_input(library, program, place, buffers):
    for layout in LAYOUTS:
        for index in range(2):
            memories = [place(buffers[0]), place(buffers[1])]
            views = [view(memory, layout) for memory in memories]
            program.bind(Context(pool=library.pool), views, [views[index]])()
            expected = buffers[index].copy()
            expected[positions(layout)] = (buffers[0] - buffers[1])[positions(layout)]
            np.testing.assert_array_equal(memories[index].read(), expected, layout)


def test_empty_arrays_are_not_touched(program, place, buffers):
    out = place(buffers[0])
    for shape in [(0, 5), (5, 0)]:
        program.bind(Context(), [View(0, shape)] * 2, [View(out.address, shape)])()
    np.testing.assert_array_equal(out.read(), buffers[0])


def subtract_in_place(program, stream, a, b):
    views = [View(tensor.data_ptr(), tensor.shape) for tensor in (a, b)]
    program.bind(Context(stream=stream.cuda_stream), views, views[:1])()


def test_work_is_ordered_on_the_stream(program, torch):
    a, b = torch.zeros(2, *SHAPE, device="cuda")
    # Loading the kernel may synchronize, so it comes first.
    subtract_in_place(program, torch.cuda.current_stream(), a, b)
    a.fill_(1)
    torch.cuda.synchronize()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(100_000_000)
        b.fill_(3)
        subtract_in_place(program, stream, a, b)
    stream.synchronize()
    assert (a == -2).all()


def test_first_call_is_captured_in_a_graph(program, torch):
    a, b = torch.ones(2, *SHAPE, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        subtract_in_place(program, torch.cuda.current_stream(), a, b)
    assert (a == 1).all()
    for _ in range(3):
        graph.replay()
    assert (a == -2).all()


def test_more_elements_than_an_int_can_count(library, torch):
    source = """
    !v = tensor<?xi8>
    func.func @main(%a: !v) -> !v {
      %r = linalg.add ins(%a, %a : !v, !v) outs(%a : !v) -> !v
      return %r : !v
    }
    """
    program = Program(library, source, ["target=cuda"])
    size = 2**31 + 12345
    a = torch.randint(1, 60, (size,), dtype=torch.int8, device="cuda")
    out = torch.zeros_like(a)
    program.bind(
        Context(), [View(a.data_ptr(), [size])], [View(out.data_ptr(), [size])]
    )()
    assert torch.equal(out, a + a)
