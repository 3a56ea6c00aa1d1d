"""What a newcomer needs of a folder of source: what each file is for, where programs start, and what is used most."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tiny_context import cache
from tiny_context.cache.versions import version_of
from tiny_context.engines.outline.surveys import Surveys
from tiny_context.formats import MANIFESTS, declared_programs
from tiny_context.inputs.roles import STANDS_FOR_FOLDER, role_of, shared_folder
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.outline import Survey
from tiny_context.reply.masking import masked
from tiny_context.sources.source import Source

_LARGEST_BYTES = 1 << 20
_MOST_USED = 20
_MOST_OF_A_FILE = 3
_MOST_NAMESAKES = 3
_PRIVATE = ("defp ", "defmacrop ", "private ", "local ", "static ", "fn ")
_MOST_LISTED, _MOST_FILES_LISTED = 150, 25
"""A package with no more symbols and files has them all listed."""
_MOST_LISTED_FOR_A_GLOB = 5_000


class Repository(NamedTuple):
    purposes: dict[str, str]
    """By file name."""
    starts: list[str]
    most_used: list[tuple[str, str, int, int]]
    """The signature, file and line of each symbol, and how many other files use it."""
    symbols: dict[str, list[tuple[str, str, int, int]]]
    """By file name, if they are few enough to list."""
    unreached: Sequence[str] = ()
    """The files that there was no time to read."""


def repository_of(sources: Sequence[Source], *, is_glob: bool) -> Repository:
    """The answer is kept, and so is each file's survey, so that a change to one file costs one parse."""
    code = [
        each for each in sources if (claimed := each.claimed_format) and claimed.survey and each.size <= _LARGEST_BYTES
    ]
    if not code:
        return Repository({}, [], [], {})
    manifests = [each for each in sources if each.name.endswith(MANIFESTS)]
    version = version_of(code[0].formats.readers[code[0].claimed_format.name]) if code[0].claimed_format else ""
    scope = repr((version, shared_folder([each.path for each in code]), is_glob))
    identities = {
        each: f"{each.name} {each.path} {each.size} {hash(each.stamp)} {each.given_encoding}"
        for each in [*code, *manifests]
    }
    answer = cache.entry_path(__name__, "\n".join([scope, *identities.values()]), ".repository")
    if (stored := cache.load(answer)) is not None:
        return Repository(*stored)

    surveys = Surveys(code, identities, scope)
    repository = _summed_up(surveys.by_name, manifests, is_glob=is_glob)._replace(unreached=surveys.unreached)
    if surveys.are_lasting and all(each.settle() and each.may_be_cached() for each in manifests):
        cache.store(answer, repository)
    return repository


def _summed_up(surveys: dict[str, Survey], manifests: list[Source], *, is_glob: bool) -> Repository:
    top = len(shared_folder([*surveys, *(each.name for each in manifests)]))
    own = {name: survey for name, survey in surveys.items() if not role_of(name[top:])} or surveys
    starts = []
    for manifest in (each for each in manifests if not role_of(each.name[top:])):
        with suppress(UnreadableFile):
            starts += [f"{program} ({manifest.name})" for program in declared_programs(manifest)]
    programs = {
        name: survey.start or int("/__main__." in f"/{name}")
        for name, survey in own.items()
        if "/." not in f"/{name[top:]}"
    }
    starts += [f"{name}:{line}" for name, line in sorted(programs.items(), key=lambda each: each[0].count("/")) if line]
    listed = surveys if is_glob else own
    most_listed = _MOST_LISTED_FOR_A_GLOB if is_glob else _MOST_LISTED * (len(listed) <= _MOST_FILES_LISTED)
    is_small = sum(len(each.symbols) for each in listed.values()) <= most_listed
    symbols = {
        name: [(each[0], masked(each[1], in_code=True), *each[2:]) for each in survey.symbols]
        for name, survey in (listed.items() if is_small else ())
    }
    purposes = {name: survey.purpose for name, survey in surveys.items() if survey.purpose}
    return Repository(purposes, list(map(masked, starts)), [] if is_small else _most_used(own, surveys), symbols)


def _most_used(surveys: dict[str, Survey], every: dict[str, Survey]) -> list[tuple[str, str, int, int]]:
    """A file uses a symbol if it mentions its name. A plain or shared name also needs a mention of its module.

    Tests and examples count as users, since they show what a library is used by.
    """
    public = {path: list(_public(survey)) for path, survey in surveys.items()}
    defining = Counter(name for symbols in public.values() for name in {each[0] for each in symbols})
    modules = {path: _module_words(path, survey) for path, survey in surveys.items()}
    wanted = set(defining).union(*modules.values(), (f"{name}(" for name in defining))
    mentioning: defaultdict[str, list[str]] = defaultdict(list)
    neighbours: defaultdict[str, set[str]] = defaultdict(set)
    for path, survey in every.items():
        neighbours[path.rpartition("/")[0]].add(path)
        for word in wanted.intersection(survey.words.split()):
            mentioning[word].append(path)
    found = []
    for path, survey in surveys.items():
        within_reach = set[str]().union(*(mentioning.get(word, ()) for word in modules[path]))
        if survey.shares_folder:
            within_reach |= neighbours[path.rpartition("/")[0]]
        uses: dict[str, tuple[int, str, int]] = {}
        for name, signature, line in public[path]:
            if defining[name] > _MOST_NAMESAKES:
                continue
            is_plain = defining[name] > 1 or (name.isalpha() and name[1:].islower())
            users = set(mentioning.get(f"{name}(", ()))
            # `count` is an ordinary word too, until it is called.
            users.update(() if name.isalpha() and name.islower() else mentioning.get(name, ()))
            users = users & within_reach if is_plain else users
            if number := len(users) - (path in users):
                uses.setdefault(name, (number, signature, line))
        found += [
            (signature, path, line, n) for n, signature, line in sorted(uses.values(), reverse=True)[:_MOST_OF_A_FILE]
        ]
    best = sorted(found, key=lambda each: (-each[3], each[1], each[2]))[:_MOST_USED]
    return [(masked(signature, in_code=True), path, line, n) for signature, path, line, n in best]


def _public(survey: Survey) -> Iterator[tuple[str, str, int]]:
    """The name that others write, the signature and the line of each symbol that they can use."""
    for name, signature, line, _ in survey.symbols:
        if len(name) > 2 and not name.startswith("_") and not signature.startswith(_PRIVATE):
            yield name.rpartition(".")[2] if signature.startswith("defmodule") else name, signature, line


def _module_words(path: str, survey: Survey) -> list[str]:
    """The words by which other files would import it."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    if folders and stem in STANDS_FOR_FOLDER:
        return folders[-1:]
    return [stem, stem.title().replace("_", ""), *(folders[-1:] if survey.shares_folder else [])]
