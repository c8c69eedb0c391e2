"""Runs each example of a manual page: a rule file, then a program.

The program's last line, `// Result: TEXT`, gives what only the rules produce.
"""

import re
import subprocess
import sys
from pathlib import Path


def optimize(program: str, options: str) -> str:
    command = [
        "superopt-opt",
        "--allow-unregistered-dialect",
        f"--superopt=builtin-rules=false {options}",
    ]
    return subprocess.check_output(command, input=program, text=True)


def main() -> None:
    page, scratch = Path(sys.argv[1]).read_text(), Path(sys.argv[2])
    examples = re.findall(r"```rules\n(.*?)```\s*```mlir\n(.*?)```", page, re.S)
    if len(examples) != page.count("```rules") or not examples:
        sys.exit("a rule file has no program")
    for rules, program in examples:
        scratch.write_text(rules)
        expected = program.split("// Result: ")[1].strip()
        output = optimize(program, f"rules={scratch}")
        if expected not in output or expected in optimize(program, ""):
            sys.exit(f"'{expected}' is not the work of\n{rules}in\n{output}")


if __name__ == "__main__":
    main()
