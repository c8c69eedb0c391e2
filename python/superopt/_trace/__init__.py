"""Turns an array function into `linalg` on tensors, by running it on stand-ins."""

# Importing these registers their NumPy functions.
from superopt._trace import (  # noqa: F401
    creation,
    elementwise,
    indexing,
    products,
    reductions,
    shapes,
)
