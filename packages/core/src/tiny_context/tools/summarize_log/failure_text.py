"""The part of a reply that says what failed in a build, grouped by cause."""

import re
from collections import defaultdict
from typing import NamedTuple

from tiny_context.logs.builds.failures import Build, Failure, Raised, Step
from tiny_context.model.locator import Locator, Unit
from tiny_context.reply.page import Page
from tiny_context.reply.phrases import clip, count, listing
from tiny_context.reply.tokens import budget_cost
from tiny_context.tools.summarize_log.data import FailureData

_MOST_STEPS = 25
_VARIABLE = re.compile(r"0x[0-9a-f]+|\d+")


class _Detail(NamedTuple):
    names: int
    lines: int
    width: int


_DETAILS = (_Detail(100, 6, 300), _Detail(30, 3, 220), _Detail(8, 2, 160), _Detail(3, 0, 140), _Detail(1, 0, 100))
"""Tried in turn, until every cause fits."""
_Found = tuple[str, Failure]
"""With its file's name, where there are several."""


def add_failures(page: Page, builds: dict[str, Build], *, named: bool) -> int:
    """Returns how many causes did not fit."""
    for detail in _DETAILS:
        sections = _sections(builds, detail, named=named)
        if sum(budget_cost(text + "\n") for text, _ in sections) <= page.room:
            break
    added = page.add_while_fitting(text for text, _ in sections)
    return sum(is_cause for _, is_cause in sections[added:])


def _sections(builds: dict[str, Build], detail: _Detail, *, named: bool) -> list[tuple[str, bool]]:
    """Texts, each with whether it is a cause."""
    by_step: defaultdict[tuple[str, Step] | None, list[_Found]] = defaultdict(list)
    for path, build in builds.items():
        for failure in build.failures:
            step = _step_at(build, failure.line)
            by_step[step and (path, step)].append((f"{path} " if named else "", failure))
    sections = []
    for place, failures in sorted(by_step.items(), key=lambda each: _precedence(each[0] and each[0][1])):
        causes = _by_cause(failures)
        totals = [
            text
            for path, build in builds.items()
            for line, text in build.totals
            if place is None or place == (path, _step_at(build, line))
        ]
        lead = (
            f"{_standing(place[1])} {clip(place[1].title, 120)} [{failures[0][0]}{_lines(place[1])}]: " if place else ""
        )
        said = listing(
            list(dict.fromkeys([*totals[-3:], *([place[1].exit] if place and place[1].exit else [])])), 4, "; "
        )
        sections.append(
            (
                f"{lead}{count(len(failures), 'failure')}, {count(len(causes), 'cause')}{f' ({said})' if said else ''}",
                False,
            )
        )
        brief = detail if not place or _precedence(place[1])[0] == 0 else _DETAILS[-2]
        sections += [(_cause(each, brief), True) for each in causes]
    for path, build in builds.items():
        if build.steps:
            marks = [f"{clip(each.title, 60)} [{_lines(each)}]{' FAILED' * bool(each.exit)}" for each in build.steps]
            sections.append((f"{f'{path}: ' if named else ''}Steps: {listing(marks, _MOST_STEPS, '; ')}", False))
    return (
        sections if any(each.failures for each in builds.values()) else [("No failures were found.", False), *sections]
    )


def _step_at(build: Build, line: int) -> Step | None:
    return next((step for step in build.steps if step.first <= line <= step.last), None)


def _precedence(step: Step | None) -> tuple[int, int]:
    """The step that failed the job leads."""
    if step is None:
        return 0, 1 << 60
    return (2 if not step.exit else 1 if step.was_allowed else 0), -step.first if step.was_allowed else step.first


def _standing(step: Step) -> str:
    if not step.exit:
        return "In a step that passed,"
    return "Failed, but the job went on:" if step.was_allowed else "Failed step"


def _lines(step: Step) -> Locator:
    return Locator.of(Unit.LINES, step.first, step.last)


def _by_cause(failures: list[_Found]) -> list[list[_Found]]:
    """Tests share a cause if their root error has one place and kind, or the same words. The commonest comes first."""
    groups: defaultdict[object, list[_Found]] = defaultdict(list)
    for found in failures:
        message, place, detail = found[1].chain[-1]
        if not found[1].name:
            groups[message, detail].append(found)
        else:
            groups[place, _VARIABLE.sub("", message.partition(":")[0] if place else message)].append(found)
    has_tests = any(failure.name for _, failure in failures)
    return sorted(groups.values(), key=lambda each: (bool(each[0][1].name), -len(each) * has_tests))


def _cause(group: list[_Found], detail: _Detail) -> str:
    path, first = group[0]

    def said(raised: Raised) -> str:
        return clip(raised.message, detail.width) + (f" at {raised.place}" if raised.place else "")

    lines = [f"{f'×{len(group):,} ' if len(group) > 1 else ''}{said(first.chain[0])} [{path}lines {first.line}]"]
    lines += [f"    {clip(line, detail.width)}" for line in first.chain[0].detail[: detail.lines]]
    causes = first.chain[1:] if detail.lines or len(first.chain) < 3 else first.chain[-1:]
    lines += [f"  caused by {said(each)}" for each in causes]
    if not first.name:
        places = [failure.chain[0].place for _, failure in group[1:]]
        return "\n".join([*lines, *([f"  also at {listing(places, detail.names)}"] if any(places) else [])])
    names = [failure.name + _if_other(failure.chain[0], first.chain[0], detail) for _, failure in group[: detail.names]]
    more = f" and {len(group) - len(names):,} more" if len(group) > len(names) else ""
    return "\n".join([*lines, f"  in {'; '.join(_without_repeated_files(names))}{more}"])


def _if_other(raised: Raised, first: Raised, detail: _Detail) -> str:
    """A test's own message, where it differs from its group's."""
    return f" ({clip(raised.message, 80)})" if raised.message != first.message and detail.lines else ""


def _without_repeated_files(names: list[str]) -> list[str]:
    files = [name.partition("::")[0] for name in names]
    return [
        name.removeprefix(file) if at and "::" in name and file == files[at - 1] else name
        for at, (name, file) in enumerate(zip(names, files, strict=True))
    ]


def failures_data(builds: dict[str, Build]) -> list[FailureData]:
    return [
        {
            "test": failure.name or None,
            "message": failure.chain[0].message,
            "place": failure.chain[0].place or None,
            "detail": list(failure.chain[0].detail),
            "causes": [{"message": each.message, "place": each.place or None} for each in failure.chain[1:]],
            "step": step.title if (step := _step_at(build, failure.line)) else None,
            "path": path,
            "line": failure.line,
        }
        for path, build in builds.items()
        for failure in build.failures
    ]
