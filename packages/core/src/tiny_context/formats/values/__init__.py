"""Structured text: JSON, JSONL, YAML and TOML as values, and XML as elements."""

import os
import re

from tiny_context.formats.declaration import PLAIN_STREAM_BYTES, Format, late
from tiny_context.sources.names import without_compression
from tiny_context.sources.source import Source

_WITH_COMMENTS = (
    r"(?:^|/)(?:[^/]*\.(?:jsonc|code-workspace|code-snippets|sublime-[a-z]+)|bun\.lock"
    r"|(?:[tj]sconfig|tslint|typedoc|tsdoc|api-extractor|deno|turbo|rush|nx|cspell|pyrightconfig)(?:[.-][^/]*)?\.json"
    r"|(?:\.?devcontainer|devcontainer-feature|language-configuration|launchsettings)\.json"
    r"|appsettings(?:\.[^/]*)?\.json|\.(?:eslintrc|babelrc|swcrc|jshintrc|oxlintrc|hintrc)(?:\.json)?"
    r"|(?:\.vscode|\.zed|\.devcontainer|code/user)/[^/]*\.json)$"
)


def allows_comments(source: Source) -> bool:
    """Whether the file's own programs read it as JSONC, which also has trailing commas."""
    names = (without_compression(name.replace(os.sep, "/").lower()) for name in (source.name, source.path))
    return any(re.search(_WITH_COMMENTS, name) for name in names)


JSON = Format(
    "JSON",
    "json jsonc geojson har webmanifest jsonld avsc",
    "pipfile.lock composer.lock flake.lock deno.lock bun.lock renv.lock conan.lock package.resolved",
    editor_languages="json jsonc",
    streams_above=PLAIN_STREAM_BYTES,
    holds_settings=True,
    values=late(__name__, "json.read_json"),
    is_json_text=True,
    dialect=lambda source: "JSON with comments" if allows_comments(source) else None,
)
JSONL = Format(
    "JSONL",
    "jsonl ndjson",
    editor_languages="jsonl",
    streams_above=PLAIN_STREAM_BYTES,
    values=late(__name__, "json.read_json_lines"),
    value_per_line=True,
    is_json_text=True,
)
YAML = Format(
    "YAML",
    "yaml yml",
    "pubspec.lock podfile.lock pixi.lock chart.lock citation.cff .clang-format .clang-tidy .clangd .yamllint",
    editor_languages="yaml dockercompose github-actions-workflow",
    streams_above=PLAIN_STREAM_BYTES,
    holds_settings=True,
    values=late(__name__, "yaml.read_yaml"),
)
TOML = Format(
    "TOML",
    "toml",
    "uv.lock cargo.lock poetry.lock pdm.lock gopkg.lock pipfile",
    editor_languages="toml",
    streams_above=PLAIN_STREAM_BYTES,
    holds_settings=True,
    values=late(__name__, "toml.read_toml"),
)
XML = Format(
    "XML",
    "xml svg xsd xsl xslt rss atom plist pom csproj fsproj vbproj vcxproj nuspec resx gpx kml opml xlf xliff wsdl",
    editor_languages="xml svg",
    streams_above=PLAIN_STREAM_BYTES,
    holds_settings=True,
    elements=late(__name__, "xml.scan_xml"),
)
FORMATS = [JSON, JSONL, YAML, TOML, XML]
