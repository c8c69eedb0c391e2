#!/usr/bin/env python3
"""Installed under the name of each tool. Becomes that tool, from the package."""

import os
import signal
import sys
from importlib.util import find_spec

# Importing the package would take longer than most runs of a tool.
package = find_spec("superopt")
if not package or not package.origin:
    sys.exit("error: the package superopt is not installed")
name = os.path.basename(os.path.realpath(__file__))
tool = os.path.join(os.path.dirname(package.origin), "bin", name)

# Python ignores these, which the tool would inherit.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
os.execv(tool, [tool, *sys.argv[1:]])
