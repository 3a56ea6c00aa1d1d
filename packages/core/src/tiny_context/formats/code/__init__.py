"""Source code: its own lines, with its definitions as headings and its imports."""

import re

from tiny_context.formats.declaration import MARKUP_STREAM_BYTES, Format, Layout, late
from tiny_context.sources.names import extension_of
from tiny_context.sources.source import Source

_LANGUAGE_EXTENSIONS = {
    "TypeScript": "ts mts cts tsx",
    "JavaScript": "js mjs cjs jsx",
    "Python": "py pyi pyw",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt kts",
    "C#": "cs",
    "C": "c h",
    "C++": "cc cpp cxx c++ hh hpp hxx",
    "Ruby": "rb rake gemspec",
    "PHP": "php",
    "Swift": "swift",
    "shell": "sh bash zsh ksh",
    "SQL": "sql",
}
LANGUAGES = {extension: name for name, listed in _LANGUAGE_EXTENSIONS.items() for extension in listed.split()}

_INTERPRETERS = {"python": "Python", "node": "JavaScript", "ruby": "Ruby", "php": "PHP", "sh": "shell"}


def script_language(sample: str) -> str | None:
    match = re.match(r"#!.*?(python|node|ruby|php|sh)[\d.]*\b", sample)
    return _INTERPRETERS[match[1]] if match else "PHP" if sample.startswith("<?php") else None


def language_of(source: Source) -> str | None:
    return LANGUAGES.get(extension_of(source.name)) or script_language(source.sample)


CODE = Format(
    "code",
    " ".join(LANGUAGES),
    editor_languages="typescript typescriptreact javascript javascriptreact python go rust java kotlin csharp cs c cpp "
    "ruby php swift shellscript sh bash zsh sql",
    layout=Layout.CODE,
    streams_above=MARKUP_STREAM_BYTES,
    document=late(__name__, "reader.read_document"),
    syntax=late(__name__, "syntax.check_syntax"),
    dialect=language_of,
)
FORMATS = [CODE]
