"""Loading a schema and the local files that it refers to. A fault in any of them is an error about the schema."""

import os
import posixpath
from collections import deque
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

import regex
from jsonschema_specifications import REGISTRY as METASCHEMAS  # type: ignore[import-untyped]
from referencing import Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from tiny_context.engines.validate.schema.keywords import DRAFTS, Dialects, draft_of, failures
from tiny_context.engines.validate.schema.messages import explained
from tiny_context.engines.validate.schema.patterns import compiled
from tiny_context.formats import schema_format
from tiny_context.inputs import paths
from tiny_context.model.errors import ToolError, UnreadableFile, nearest
from tiny_context.model.large_values import whole
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import KeyPath, Problem, Values, pointer_to, preview
from tiny_context.sources.roots import is_within_roots
from tiny_context.sources.source import Source
from tiny_context.sources.systems import names_share, short_form
from tiny_context.views.values import read_values

_DEFAULT_DRAFT = "2020-12"
_FAULTS_SHOWN = 5


def broken(name: str, reason: str) -> ToolError:
    """Not an UnreadableFile, which a batch would take for a fault of the file being checked."""
    return ToolError(f"The schema {name} can't be used, so nothing was validated: {reason}")


class _File(NamedTuple):
    source: Source
    values: Values
    draft: str


class SchemaFiles:
    def __init__(self, given: str, dialects: Dialects) -> None:
        self._name, self._dialects = given, dialects
        self._registry: Any = METASCHEMAS
        self._files: dict[str, _File] = {}
        """By each URI that a file, or a part of one, goes by."""
        self._walked: set[int] = set()
        self._references: deque[tuple[_File, str, str]] = deque()
        """Each with the file that holds it and its base URI."""
        self.remote: dict[str, None] = {}
        self.notes: list[Note] = []
        if "://" in given:
            raise broken(given, "a remote schema is never fetched. Download it, and give the file's path.")
        source = self._open(given)
        uri = Path(short_form(source.path)).as_uri()
        root = self._load(source, uri, _DEFAULT_DRAFT)
        self._follow_references()
        self.schema, self.draft = root.contents, self._files[uri].draft
        self.paths = {file.source.path for file in self._files.values()}
        self.resolver = self._registry.resolver(uri).in_subresource(root)

    def _open(self, path: str) -> Source:
        try:
            return paths.open_source(path)
        except UnreadableFile as error:
            raise broken(self._name, error.reason if path == self._name else f"it refers to {error}") from error

    def _load(self, source: Source, uri: str, usual_draft: str) -> Resource[Any]:
        values = _parsed(source)
        schema = values.value
        file = self._files[uri] = _File(source, values, draft_of(schema) or usual_draft)
        if isinstance(schema, dict) and "$schema" in schema and not draft_of(schema):
            self.notes.append(
                Note(
                    Code.METHOD, f"The $schema {preview(schema['$schema'], 100)} is unknown, so {file.draft} was used."
                )
            )
        resource = self._walk(file, schema, (), uri)
        self._registry = self._registry.with_resource(uri, resource).crawl()
        return resource

    def _walk(self, file: _File, schema: Any, path: KeyPath, base: str) -> Resource[Any]:
        """Check a schema and those inside it, and queue their references."""
        self._check_against_metaschema(file, schema, path)
        resource = specification_with(DRAFTS[file.draft].META_SCHEMA["$schema"]).create_resource(schema)
        pending = [(resource, base)]
        while pending:
            part, base = pending.pop()
            if not isinstance(contents := part.contents, dict):
                continue
            self._walked.add(id(contents))
            base = urldefrag(urljoin(base, part.id() or "")).url
            self._files.setdefault(base, file)
            pending += [(each, base) for each in part.subresources() if isinstance(each.contents, dict)]
            self._references += [(file, base, contents[key]) for key in ("$ref", "$dynamicRef") if key in contents]
            for pattern in [*contents.get("patternProperties", ()), contents.get("pattern", "")]:
                try:
                    compiled(pattern)
                except regex.error as error:
                    raise broken(file.source.name, f"{preview(pattern)} is not a valid pattern ({error}).") from error
        return resource

    def _check_against_metaschema(self, file: _File, schema: Any, path: KeyPath) -> None:
        metaschema = DRAFTS[file.draft].META_SCHEMA
        resolver = METASCHEMAS.resolver_with_root(Resource.from_contents(metaschema))
        errors = failures(self._dialects.validator(file.draft, metaschema, resolver).iter_errors(schema))
        if faults := {path + fault.path: fault.message for fault in explained(errors)}:
            lines = [f"{file.values.locate(at).value}, {pointer_to(at)}: {faults[at]}" for at in faults]
            advice = "" if draft_of(file.values.value) else ", or name an older draft in $schema"
            listed = "".join(f"\n  {line}" for line in lines[:_FAULTS_SHOWN])
            more = f"\n  and {len(lines) - _FAULTS_SHOWN:,} more" if len(lines) > _FAULTS_SHOWN else ""
            raise broken(
                file.source.name, f"it is not a valid JSON Schema ({file.draft}). Mend it{advice}:{listed}{more}"
            )

    def _follow_references(self) -> None:
        unresolved = []
        while self._references:
            file, base, reference = self._references.popleft()
            uri = base if reference.startswith("#") else urldefrag(urljoin(base, reference)).url
            if uri not in self._registry and (local := _local_path(uri, base, short_form(file.source.path))):
                folder = os.path.dirname(short_form(file.source.path))
                relative = os.path.relpath(local, folder) if Path(local).drive == Path(folder).drive else local
                self._load(self._open(os.path.join(os.path.dirname(file.source.name), relative)), uri, file.draft)
            if uri not in self._registry:
                unresolved.append(uri)
                continue
            target = self._target(file, base, reference)
            # A pointer may lead where no keyword does, as into OpenAPI's `components`.
            if isinstance(target, dict) and id(target) not in self._walked and uri in self._files:
                steps = unquote(reference.partition("#")[2]).split("/")[1:]
                self._walk(self._files[uri], target, tuple(step.replace("~1", "/") for step in steps), uri)
        self.remote = dict.fromkeys(uri for uri in unresolved if uri not in self._registry)

    def _target(self, file: _File, base: str, reference: str) -> Any:
        try:
            target = self._registry.resolver(base).lookup(reference).contents
        except (Unresolvable, ValueError, TypeError) as error:
            schema = file.values.value
            known = [f"#/{key}/{each}" for key in ("$defs", "definitions") for each in schema.get(key, ())]
            similar = "".join(f" Did you mean {each}?" for each in nearest(reference, known, 1))
            raise broken(file.source.name, f"its $ref {preview(reference, 200)} points at nothing.{similar}") from error
        if not isinstance(target, dict | bool):
            raise broken(file.source.name, f"its $ref {preview(reference, 200)} points at a value that is no schema.")
        return target


def _parsed(source: Source) -> Values:
    read_as = schema_format(source)

    def refuse(problem: Problem) -> None:
        if problem.severity == "error":
            raise broken(source.name, f"it is not valid {read_as} at {problem.position}: {problem.message}.")

    try:
        documents = list(read_values(source, read_as, refuse))
    except UnreadableFile as error:
        raise broken(source.name, error.reason) from error
    if len(documents) != 1 or not isinstance(documents[0].value, dict | bool):
        raise broken(source.name, "a JSON Schema is one object, or true or false.")
    return documents[0]._replace(value=whole(documents[0].value))


def _local_path(uri: str, base: str, path: str) -> str | None:
    """The file for a URI met in the file `path`. A set of schemas published under one address is found side by side."""
    wanted, home = urlsplit(uri), urlsplit(base)
    if wanted.scheme == "file":
        if wanted.netloc in ("", "localhost"):
            return None if names_share(local := url2pathname(wanted.path)) else local
        is_own_share = wanted.netloc == urlsplit(Path(path).as_uri()).netloc
        return url2pathname(f"//{wanted.netloc}{wanted.path}") if is_own_share else None
    if not wanted.scheme and not wanted.netloc:
        # A base such as a URN has no folder for a relative reference to start from.
        relative = posixpath.relpath(wanted.path, "." if home.scheme else posixpath.dirname(home.path) or ".")
        return os.path.join(os.path.dirname(path), url2pathname(relative))
    if wanted[:2] != home[:2] or not wanted.path.startswith("/"):
        return None
    relative = posixpath.relpath(wanted.path, posixpath.dirname(home.path) or "/")
    beside = os.path.join(os.path.dirname(path), url2pathname(relative))
    candidates = (beside + suffix for suffix in ("", ".json", ".schema.json"))
    return next((each for each in candidates if is_within_roots(os.path.realpath(each)) and os.path.isfile(each)), None)
