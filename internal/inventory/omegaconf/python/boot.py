"""Runs the modules that child.go sends, one bytes literal a line, so that none of them is a file."""

import sys
import types

for name in ("purser_handles", "purser_observer", "__main__"):
    module = sys.modules.setdefault(name, types.ModuleType(name))
    exec(compile(eval(sys.stdin.buffer.readline()), "<purser>", "exec"), vars(module))
