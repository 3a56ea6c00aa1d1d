"""Source code: its own lines, with its definitions as headings and its imports."""

import re
from functools import lru_cache

from tiny_context.formats.declaration import MARKUP_STREAM_BYTES, Format, Layout, late
from tiny_context.sources.names import base_name, extension_of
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
    "Scala": "scala sc sbt",
    "Lua": "lua",
    "Haskell": "hs",
    "Elixir": "ex exs",
    "Zig": "zig",
    "HCL": "tf hcl",
}
_WITHOUT_GRAMMAR = {
    "Dart": "dart",
    "R": "r",
    "Julia": "jl",
    "Perl": "pl pm",
    "PowerShell": "ps1 psm1",
    "Groovy": "groovy gradle",
    "Objective-C or MATLAB": "m mm",
    "OCaml or F#": "ml mli fs fsx",
    "Erlang": "erl hrl",
    "Lisp": "clj cljs cljc el lisp scm rkt",
    "Fortran": "f90 f95",
    "Solidity": "sol",
    "schema": "proto graphql gql thrift prisma",
    "CSS": "css scss less",
    "component": "vue svelte astro",
    "template": "eex heex erb ejs hbs j2 jinja jinja2 twig liquid mustache njk tmpl gohtml cshtml razor jsp",
    "Make": "mk",
    "source code": "nim nix cr elm vb pas cu glsl hlsl sv vhd asm cmake tcl vim bat fish gd pyx bzl awk",
}
"""Their definitions are found by keyword and indentation."""
LANGUAGES = {
    extension: name
    for name, listed in (_LANGUAGE_EXTENSIONS | _WITHOUT_GRAMMAR).items()
    for extension in listed.split()
}
_BY_FILE_NAME = {
    **dict.fromkeys(["makefile", "gnumakefile", "justfile"], "Make"),
    **dict.fromkeys(["dockerfile", "containerfile"], "Dockerfile"),
    **dict.fromkeys(["rakefile", "gemfile"], "Ruby"),
    "mix.lock": "Elixir",
    "jenkinsfile": "Groovy",
    "cmakelists.txt": "source code",
}

_INTERPRETERS = {"python": "Python", "node": "JavaScript", "ruby": "Ruby", "php": "PHP", "sh": "shell"}


def script_language(sample: str) -> str | None:
    match = re.match(r"#!.*?(python|node|ruby|php|sh)[\d.]*\b", sample)
    return _INTERPRETERS[match[1]] if match else "PHP" if sample.startswith("<?php") else None


def language_of(source: Source) -> str | None:
    return _language_named(source.name) or script_language(source.sample)


@lru_cache(maxsize=64)
def _language_named(path: str) -> str | None:
    return _BY_FILE_NAME.get(base_name(path).lower()) or LANGUAGES.get(extension_of(path))


CODE = Format(
    "code",
    " ".join(LANGUAGES),
    " ".join(_BY_FILE_NAME),
    editor_languages="typescript typescriptreact javascript javascriptreact python go rust java kotlin csharp cs c cpp "
    "ruby php swift shellscript sh bash zsh sql scala lua haskell elixir zig terraform hcl",
    layout=Layout.CODE,
    streams_above=MARKUP_STREAM_BYTES,
    document=late(__name__, "reader.read_document"),
    syntax=late(__name__, "syntax.check_syntax"),
    dialect=language_of,
    survey=late(__name__, "survey.survey"),
    sketch=late(__name__, "sketch.sketch"),
)
FORMATS = [CODE]
