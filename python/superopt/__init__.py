"""A NumPy function in, a superoptimized CPU or CUDA kernel out."""

from superopt._compile import compile
from superopt._errors import CompileError
from superopt._jit import jit
from superopt._vectorize import vectorize

__all__ = ["CompileError", "compile", "jit", "vectorize"]
