"""The reply of validate_file."""

from tiny_context.engines.validate.files import Checked
from tiny_context.engines.validate.findings import Finding
from tiny_context.model.context import hint
from tiny_context.model.limits import MAX_DATA_ENTRIES
from tiny_context.model.notes import by_file
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import clip, count, listing
from tiny_context.tools.validate_file.data import PlaceData, ProblemData, ValidateData
from tiny_context.tools.validate_file.result import Result

_ALL_PLACES = 25
_SOME_PLACES = 7


def reply(result: Result, start: int) -> Draft[ValidateData]:
    given, schema_path, rules, selection, files = result
    errors = sum(each.findings.counts["error"] for each in files.values())
    warnings = sum(each.findings.counts["warning"] for each in files.values())
    unparsed = [name for name, each in files.items() if each.findings.is_unparsed]
    is_valid = False if errors else None if len(unparsed) == len(files) else True
    verdict = {False: f"INVALID: {count(errors, 'error')}", None: "syntax NOT checked", True: "valid"}[is_valid]
    if is_valid and unparsed:
        verdict = (
            f"{len(files) - len(unparsed):,} valid, syntax NOT checked in {len(unparsed):,} ({listing(unparsed, 3)})"
        )
    if is_valid and selection.unread:
        verdict = f"{verdict if unparsed else f'{len(files):,} valid'}, {selection.unread:,} more NOT checked"
    if warnings:
        verdict += f", {count(warnings, 'warning')}"
    page = Page(
        f"{given} · {_batch_summary(files) if selection.is_batch else files[next(iter(files))].summary} · {verdict}"
    )
    page.aside("Checked: " + _checks_run(files, f"schema {rules.name} ({rules.draft})" if rules else ""))
    selection.report(page)
    page.note(
        *(rules.notes if rules else ()),
        *by_file(((name, each.findings.notes) for name, each in files.items()), len(files)),
    )

    by_gravity = sorted(files, key=lambda name: not files[name].findings.counts["error"])
    found = [(name, finding) for name in by_gravity for finding in files[name].findings.listed()]
    wanted = found[start : start + MAX_DATA_ENTRIES]
    shown = page.add_while_fitting(
        (f"{name}\n" if selection.is_batch and (not index or wanted[index - 1][0] != name) else "")
        + ("  " if selection.is_batch else "")
        + _line(finding)
        for index, (name, finding) in enumerate(wanted)
    )
    if (rest := len(found) - start - shown) > 0:
        call = hint("validate_file", path=given, schema=schema_path, offset=start + shown)
        page.close(f"{count(rest, 'more problem')}: {call}")
    elif start and not wanted:
        page.add(f"(there {'is' if len(found) == 1 else 'are'} only {count(len(found), 'problem')})")
    if unlisted := sum(each.findings.unlisted for each in files.values()):
        page.close(f"{unlisted:,} more were only counted; mend these and call again.")

    data: ValidateData = {
        "valid": is_valid,
        "unparsed": unparsed[:MAX_DATA_ENTRIES],
        "errors": errors,
        "warnings": warnings,
        "problems": [_problem_data(*each) for each in wanted],
        "total": len(found) + unlisted,
        "skipped": selection.skipped,
    }
    return page.finish(data, sum(each.raw_tokens for each in files.values()))


def _batch_summary(files: dict[str, Checked]) -> str:
    invalid = sum(bool(each.findings.counts["error"]) for each in files.values())
    return count(len(files), "file") + (f", {invalid:,} with errors" if invalid else "")


def _checks_run(files: dict[str, Checked], schema: str) -> str:
    """In a batch, by kind of file, so that no check seems to have covered more than it did."""
    by_checks: dict[str, dict[str, int]] = {}
    for checked in files.values():
        checks = [schema if each == "schema" else each for each in checked.findings.checked]
        if len(files) == 1:
            return (", ".join(checks) or "that it opens") + "."
        named = ", ".join(checks)
        kinds = by_checks.setdefault(named or "that it opens", {})
        kind = checked.summary.partition(",")[0]
        kinds[kind] = kinds.get(kind, 0) + 1
    listed = {
        checks: ", ".join(f"{number:,} {kind}" for kind, number in kinds.items()) for checks, kinds in by_checks.items()
    }
    return "; ".join(f"{checks} ({kinds})" for checks, kinds in listed.items()) + "."


def _line(finding: Finding) -> str:
    problem = finding.problem
    where = ", ".join(filter(None, [str(problem.position or ""), clip(problem.pointer or "", 160)]))
    text = f"{problem.severity}{f' at {where}' if where else ''}: {clip(problem.message, 500)}"
    if finding.times > 1:
        text += f" [{finding.times:,} like this, {_whereabouts(finding)}]"
    # A key or a value may hold a line break.
    return " ".join(text.splitlines())


def _whereabouts(finding: Finding) -> str:
    """The lines of a group, or its pointers if they share one line. Of many, the first few and the last."""
    problems = (finding.problem, *finding.others)
    places = list(dict.fromkeys(str(each.position.line) for each in problems if each.position))
    where = "on line" + ("s" if len(places) > 1 else "")
    if len(places) == 1 and len(pointers := dict.fromkeys(clip(each.pointer or "", 60) for each in problems)) > 1:
        where, places = "at", list(pointers)
    if len(places) > _ALL_PLACES or (finding.times > len(problems) and len(places) > 1):
        places = [*places[:-1][:_SOME_PLACES], f"… {places[-1]}"]
    return f"{where} {', '.join(places)}"


def _problem_data(path: str, finding: Finding) -> ProblemData:
    first, *others = (
        PlaceData(
            line=each.position and each.position.line,
            column=each.position and each.position.column,
            pointer=each.pointer,
            message=each.message,
        )
        for each in (finding.problem, *finding.others)
    )
    data: ProblemData = {
        "severity": finding.problem.severity,
        "message": first["message"],
        "line": first["line"],
        "column": first["column"],
        "pointer": first["pointer"],
        "path": path,
        "count": finding.times,
    }
    if others:
        data["places"] = others
    return data
