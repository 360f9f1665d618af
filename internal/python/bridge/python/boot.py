"""The first code that the child runs: it makes the embedded packages importable.

purser sends their sources on standard input, so nothing is unpacked to disk.
"""

import sys

# python -c searches the working folder, where a project's json.py would hide the real one.
sys.path[:] = [path for path in sys.path if path]

if sys.version_info[:2] < (3, 9):
    sys.exit("purser needs Python 3.9 or later, and this is " + sys.version.split()[0])

import json
from importlib.machinery import ModuleSpec
from types import ModuleType


class Embedded:
    """Finds and loads the modules that purser sent."""

    def __init__(self, sources: "dict[str, str]") -> None:
        self.sources = sources

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        stem = name.replace(".", "/")
        for file in (stem + "/__init__.py", stem + ".py"):
            if file in self.sources:
                is_package = file.endswith("/__init__.py")
                return ModuleSpec(name, self, origin=file, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file = str(module.__spec__ and module.__spec__.origin)
        exec(compile(self.sources[file], "<purser>/" + file, "exec"), vars(module))


# First in line, so that the stand-in also wins over an installed Kapitan.
sys.meta_path.insert(0, Embedded(json.loads(sys.stdin.buffer.readline())))

from purser_bridge.serve import main

main()
