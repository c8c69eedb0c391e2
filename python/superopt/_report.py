"""How a function was compiled, to read in a terminal, a browser or a notebook."""

import os
import pathlib
import textwrap

from superopt import _native
from superopt._function import Specialization
from superopt._options import Options, Path, spell


class Report:
    """Prints as text, and shows as a page in a notebook."""

    def __init__(self, text: str, page: str) -> None:
        self._text = text
        self._page = page

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        # The body holds its own style, which applies to nothing outside it.
        return self._page.partition("<body>")[2].rpartition("</body>")[0]

    def save(self, path: Path) -> None:
        """Writes one HTML page, which needs no other file and no network."""
        pathlib.Path(path).write_text(self._page, encoding="utf-8")


def report(
    specialization: Specialization, target: str | None = None, title: str = ""
) -> Report:
    options: Options = {**specialization.options}
    if target is not None:
        options["target"] = target
    words = [*map(os.fsencode, spell(options)), b"report=true"]
    python = textwrap.dedent(specialization.python or "")
    for key, text in (("report-title", title), ("report-source", python)):
        if text:
            # A C string would end at a null.
            words.append(f"{key}={text}".replace("\0", "?").encode(errors="replace"))
    # The compiler's warnings are in the report, and are not raised again.
    program = _native.Program(specialization.source.encode(errors="replace"), words)
    return Report(program.text("report").decode(), program.text("report.html").decode())
