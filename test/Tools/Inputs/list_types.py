"""Prints the full name of each type with linkage that the given folders define."""

import re
import sys
from pathlib import Path

DEFINITION = re.compile(r"(struct|class|enum( class)?) (\w+)( |$)")

for folder in sys.argv[1:]:
    for path in Path(folder).rglob("*"):
        if path.suffix not in (".h", ".cpp"):
            continue
        scopes = []
        for line in path.read_text().splitlines():
            if match := re.match(r"namespace ?([\w:]*) ?\{$", line):
                scopes.append(match[1])
            elif line.startswith("} // namespace"):
                scopes.pop()
            elif all(scopes) and (match := DEFINITION.match(line)):
                print("::".join([*scopes, match[3]]))
