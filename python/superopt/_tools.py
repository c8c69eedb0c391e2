"""The command-line tools that come with the package."""

from pathlib import Path


def path(tool: str) -> Path:
    return Path(__file__).parent / "bin" / tool
