"""Exports small PyTorch models to `linalg`, with the outputs that PyTorch gives.

The files are kept in the repository, so only this script needs `torch` and
`torch-mlir`. Run `python utils/export_models.py benchmarks/workloads/models`.
"""

import argparse
import gzip
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch_mlir import fx

WIDTH, HEADS, TOKENS = 16, 2, 12


class Block(nn.Module):  # type: ignore[misc]
    """A pre-norm transformer block with causal attention."""

    def __init__(self) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(WIDTH)
        self.query, self.key, self.value, self.mix = (
            nn.Linear(WIDTH, WIDTH) for _ in range(4)
        )
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(WIDTH),
            nn.Linear(WIDTH, 2 * WIDTH),
            nn.GELU(),
            nn.Linear(2 * WIDTH, WIDTH),
        )

    def forward(self, x: Tensor) -> Tensor:
        normed = self.attention_norm(x)
        query, key, value = (
            layer(normed).unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        scores = query @ key.transpose(-2, -1) / math.sqrt(WIDTH // HEADS)
        positions = torch.arange(TOKENS)
        scores = scores.masked_fill(positions > positions[:, None], -math.inf)
        x = x + self.mix((scores.softmax(-1) @ value).transpose(1, 2).flatten(2))
        return x + self.feed_forward(x)


def mlp() -> nn.Module:
    return nn.Sequential(
        nn.Linear(20, 48),
        nn.ReLU(),
        nn.Linear(48, 24),
        nn.GELU(approximate="tanh"),
        nn.Linear(24, 10),
        nn.LogSoftmax(-1),
    )


def cnn() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(3, 8, 3, padding=1),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(8, 8, 3, stride=2, padding=1, groups=8),
        nn.SiLU(),
        nn.Conv2d(8, 12, 1),
        nn.AvgPool2d(2),
        nn.Flatten(),
        nn.Linear(48, 10),
        nn.Softmax(-1),
    )


def blocks(count: int) -> nn.Module:
    return nn.Sequential(*(Block() for _ in range(count)))


MODELS: dict[str, tuple[Callable[[], nn.Module], tuple[int, ...]]] = {
    "mlp.mlir": (mlp, (7, 20)),
    "cnn.mlir": (cnn, (2, 3, 16, 16)),
    "transformer_1.mlir": (lambda: blocks(1), (2, TOKENS, WIDTH)),
    "transformer_12.mlir.gz": (lambda: blocks(12), (2, TOKENS, WIDTH)),
}


def perturb_norms(model: nn.Module) -> None:
    """Their initial ones and zeros would hide a lost scale or shift."""
    for layer in model.modules():
        if isinstance(layer, nn.LayerNorm | nn.BatchNorm2d):
            for tensor in layer.state_dict().values():
                if tensor.is_floating_point():
                    tensor += torch.rand_like(tensor) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, (create, shape) in MODELS.items():
        torch.manual_seed(0)
        model, x = create().eval(), torch.randn(shape)
        perturb_norms(model)
        module = fx.export_and_import(model, x, output_type="linalg-on-tensors")
        text = f"// Made by utils/export_models.py.\n{module}".encode()
        if name.endswith(".gz"):
            text = gzip.compress(text, mtime=0)
        (folder / name).write_bytes(text)
        with torch.no_grad():
            np.savez(folder / name.split(".")[0], input=x, output=model(x))


if __name__ == "__main__":
    main()
