"""Write the lists of formats that can't ask the core for them: uv run python scripts/write_format_lists.py

The hooks must decide before importing the core, and the editors' clients and the manual are not Python.
"""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from textwrap import wrap

from tiny_context.host import FORMATS, FormatInfo

TOP = Path(__file__).parent.parent
_GENERATED = "Generated from the registry of formats by scripts/write_format_lists.py."
_LOCATIONS = {"paras": "paragraphs", "slide": "slides", "range": "rows"}


def pages() -> dict[Path, str]:
    """What each file should hold."""
    manifest, manual = TOP / "packages/lsp/vscode/package.json", TOP / "docs/formats.md"
    return {
        TOP / "packages/hooks/src/tiny_context_hooks/known_formats.py": _for_hooks(),
        TOP / "packages/lsp/nvim/lua/tiny-context/formats.lua": _for_neovim(),
        TOP / "packages/lsp/vscode/src/formats.json": json.dumps(_languages(), indent=2) + "\n",
        manifest: _with_extensions(manifest.read_text("utf-8")),
        manual: re.sub(r"(?m)^\| Format \| Extensions .*\n(?:\|.*\n)+", _table(), manual.read_text("utf-8"), count=1),
    }


def _extensions(is_wanted: Callable[[FormatInfo], bool]) -> list[str]:
    return [extension for each in FORMATS.values() if is_wanted(each) for extension in each.extensions]


def _extracted() -> list[str]:
    return _extensions(lambda each: each.is_binary and "document" in each.views)


def _languages() -> dict[str, list[str]]:
    def of(*, code: bool) -> list[str]:
        return [name for each in FORMATS.values() if (each.holds == "source") == code for name in each.editor_languages]

    return {"documentLanguages": of(code=False), "codeLanguages": of(code=True)}


def _for_hooks() -> str:
    def lines(items: Iterable[str]) -> str:
        return "".join(f"    {item},\n" for item in items)

    named = _extensions(lambda each: each.holds not in ("source", "data", "picture") and not each.is_plain)
    source = [f'    "{line} "\n' for line in wrap(" ".join(_extensions(lambda each: each.holds == "source")), 110)]
    signatures = dict.fromkeys(each.signature for each in FORMATS.values() if each.signature)
    quoted = (repr(signature).replace("'", '"') for signature in signatures)
    return (
        f'"""{_GENERATED}"""\n\n'
        f'EXTENSIONS = (\n{lines(map(json.dumps, named))})\n"""Of the files that a prompt may ask about."""\n'
        f"SOURCE_EXTENSIONS = (\n{''.join(source)})\n"
        '"""Of the files that an agent mostly reads in order to edit them."""\n'
        f'SIGNATURES = (\n{lines(quoted)})\n"""Of the files that an agent can\'t read as text."""\n'
    )


def _for_neovim() -> str:
    documents, code = _languages().values()
    lists = {"extracted": _extracted(), "document_filetypes": documents, "code_filetypes": code}
    fields = "".join(f"  {name} = {{ {', '.join(map(json.dumps, items))} }},\n" for name, items in lists.items())
    return f"-- {_GENERATED}\n\n-- stylua: ignore\nreturn {{\n{fields}}}\n"


def _with_extensions(manifest: str) -> str:
    manifest = re.sub(r"(?<=/\*\*/\*\.\{)[^}]*", ",".join(_extracted()), manifest)
    return re.sub(r'(?<="extensions": )\[[^\]]*\]', json.dumps([f".{each}" for each in _extracted()]), manifest)


def _table() -> str:
    rows = (
        (
            each.name,
            " ".join(each.extensions),
            _LOCATIONS.get(each.unit, each.unit) if each.holds != "files" else "paths",
            ", ".join(sorted(each.views)),
        )
        for each in FORMATS.values()
    )
    header = "| Format | Extensions | Located by | Views |\n|---|---|---|---|\n"
    return header + "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
