"""The peers that are written in Triton."""

# Triton gives a kernel's annotations a meaning of its own.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

import torch
import triton
import triton.language as tl

from .machine import Call
from .ops import Array

BLOCK = 256


@triton.jit
def divide_by_sqrt(source, target, length, block: tl.constexpr):
    offsets = tl.program_id(0) * block + tl.arange(0, block)
    x = tl.load(source + offsets, mask=offsets < length)
    tl.store(target + offsets, 1.0 / tl.sqrt(x), mask=offsets < length)


@triton.jit
def rsqrt(source, target, length, block: tl.constexpr):
    offsets = tl.program_id(0) * block + tl.arange(0, block)
    x = tl.load(source + offsets, mask=offsets < length)
    tl.store(target + offsets, tl.rsqrt(x), mask=offsets < length)


KERNELS = {"Triton 1/sqrt": divide_by_sqrt, "Triton rsqrt": rsqrt}


def bind(name: str, x: Array) -> Call:
    output = torch.full_like(x, float("nan"))
    launch = KERNELS[name][(triton.cdiv(x.numel(), BLOCK),)]

    def call() -> Array:
        launch(x, output, x.numel(), block=BLOCK)
        return output

    return call
