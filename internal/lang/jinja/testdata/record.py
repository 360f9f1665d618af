"""Records what Python's Jinja2 makes of each snippet.

    python3 internal/lang/jinja/testdata/record.py internal/lang/jinja/testdata
    python3 internal/lang/jinja/testdata/record.py internal/input/jinja2/testdata --kapitan

The first needs Jinja2 and PyYAML, and the second Kapitan as well. A snippet is
one line of snippets/*.txt, with ⏎ for a line feed, ␍ for a carriage return and
⇥ for a tab. Its result goes below it: "=> " and JSON text, or "!! " and the error.
"""

import importlib
import json
import sys
from pathlib import Path

import jinja2
import yaml


def result(folder: Path, snippet: str) -> str:
    env = jinja2.Environment(
        undefined=jinja2.StrictUndefined,
        loader=jinja2.FileSystemLoader(folder / "templates"),
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    if "--kapitan" in sys.argv:
        importlib.import_module("kapitan.utils").load_jinja2_filters(env)
    context = yaml.safe_load((folder / "context.yml").read_text("utf-8"))
    source = snippet.translate(str.maketrans("⏎␍⇥", "\n\r\t"))
    try:
        text = env.from_string(source).render(context)
    except Exception as error:  # noqa: BLE001 - any failure is the result
        return "!! " + type(error).__name__
    return "=> " + json.dumps(text, ensure_ascii=False)


def record(folder: Path) -> None:
    for path in sorted(folder.glob("snippets/*.txt")):
        lines = []
        for line in path.read_text("utf-8").split("\n"):
            if line and not line.startswith(("=> ", "!! ")):
                lines += [line, result(folder, line)]
        path.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
