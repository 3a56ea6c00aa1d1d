"""The failed tests in the output of test runners.

Each finder takes lines, and gives failures whose `line` counts from zero among them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile

from tiny_context.logs.builds.failures import Failure, Raised
from tiny_context.logs.builds.raised import frames_chain, is_foreign, python_chain

Lines = Sequence[str]
_LONGEST_BLOCK = 3_000
_TESTIFY_NOISE = re.compile(r"\s+(?:Error Trace:|Test: *\t|\S+\.(?:go|s):\d+$)")
_NO_REASON = (Raised("failed, and the log gives no reason"),)


def _blocks(lines: Lines, start: str, stop: str) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    """Each line that matches `start`, with those that follow it up to the next such line or to `stop`."""
    starts, stops = re.compile(start), re.compile(f"{stop}|{start}")
    for at, line in enumerate(lines):
        if match := starts.match(line):
            following = (lines[later] for later in range(at + 1, len(lines)))
            yield at, match, list(islice(takewhile(lambda each: not stops.match(each), following), _LONGEST_BLOCK))


def _pytest(lines: Lines) -> Iterator[Failure]:
    """Its summary has the names that rerun the tests, and its sections have the reasons."""
    sections: defaultdict[str, list[Failure]] = defaultdict(list)
    is_among_failures = False
    for at, match, block in _blocks(lines, r"={3,} (.+) ={3,}$|_+ ([^_ ].*|_+[^_ ].*) _+$", r"-{3,} .* -{3,}$"):
        if match[1]:
            is_among_failures = match[1] in ("FAILURES", "ERRORS")
        elif is_among_failures:
            title = re.sub(r"^ERROR (?:at \w+ of|collecting) |^\[doctest\] ", "", match[2])
            sections[title].append(
                Failure(title, at, python_chain([each for each in block if not each.startswith("[gw")]) or _NO_REASON)
            )
    has_summary = any("short test summary info" in line for line in lines)
    # With --tb=line, each failure has one line and no name, in the summary's order.
    brief = (
        []
        if sections
        else [
            (at, found)
            for at, line in enumerate(lines)
            if (found := re.match(r"(\S+\.py:\d+): (\w.*)", line)) and "Warning: " not in line
        ]
    )
    brief = brief if len(brief) == sum(line.startswith("FAILED ") for line in lines) else []
    if crash := [
        (at, line.removeprefix("INTERNALERROR> ")) for at, line in enumerate(lines) if line.startswith("INTERNALERROR>")
    ]:
        yield Failure("", crash[0][0], python_chain([line for _, line in crash]) or _NO_REASON)
    for at, line in enumerate(lines if has_summary else ()):
        if summary := re.match(
            r"(?:FAILED|ERROR) ([^\s:]+\.\w+(?:::[^\s\[]+(?:\[.*?\](?= - |$))?)?)(?: - (.*))?$", line
        ):
            path, _, inner = summary[1].partition("::")
            name, bracket, parameters = inner.partition("[")
            if own := sections[name.replace("::", ".") + bracket + parameters or path]:
                yield own.pop(0)._replace(name=summary[1])
            elif brief and line.startswith("FAILED "):
                number, found = brief.pop(0)
                yield Failure(summary[1], number, (Raised(found[2], found[1]),))
            else:
                yield Failure(summary[1], at, (Raised(summary[2]),) if summary[2] else _NO_REASON)
    yield from (failure for own in sections.values() for failure in own)


def _unittest(lines: Lines) -> Iterator[Failure]:
    verdict = r"(FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)(.*)"
    for at, match, block in _blocks(lines, verdict, r"={60,}$|Ran \d+ test"):
        name = (match[3] if match[3].endswith(match[2]) else f"{match[3]}.{match[2]}") + match[4]
        if match[1] == "UNEXPECTED SUCCESS":
            yield Failure(name, at, (Raised("passed, but is marked as an expected failure"),))
        elif at and lines[at - 1].startswith("=" * 60):
            yield Failure(name, at, python_chain([line for line in block if line.strip("-")]) or _NO_REASON)


def _jest(lines: Lines) -> Iterator[Failure]:
    for at, match, block in _blocks(lines, r"  ● (.+)", r"\S"):
        if match[1] != "Console" and "Warning" not in match[1]:
            file = next((found[1] for line in lines[at::-1] if (found := re.match(r" ?FAIL +(\S+)", line))), "")
            yield Failure(f"{file} › {match[1]}".removeprefix(" › "), at, frames_chain(block) or _NO_REASON)


def _coverage(lines: Lines) -> Iterator[Failure]:
    """It fails a run in which every test passed."""
    for at, line in enumerate(lines):
        if re.match(r"Jest: .*threshold.* not met|ERROR: Coverage for .* does not meet|FAIL Required test cov", line):
            yield Failure("", at, (Raised(line),))


def _vitest(lines: Lines) -> Iterator[Failure]:
    """Tests that fail alike are listed together above one error."""
    waiting = []
    for at, match, block in _blocks(lines, r" FAIL  +(.+(?: > .+| \[.+\]))$", r"⎯{3}"):
        waiting.append((match[1], at))
        if chain := frames_chain(block):
            yield from (Failure(name, line, chain) for name, line in waiting)
            waiting = []


def _numbered(lines: Lines, opening: str, closing: str) -> Iterator[tuple[int, str, list[str]]]:
    """The entries, `1) name` and what follows, of each list that lies between two such lines."""
    is_open = False
    for at, match, block in _blocks(lines, rf"({opening})|({closing})|(?:  )?\d+\) (.+)", "(?!)"):
        if match[1] or match[2]:
            is_open = bool(match[1])
        elif is_open:
            yield at, match[3], block


def _mocha(lines: Lines) -> Iterator[Failure]:
    """A test's name runs on, a line for each suite, up to a colon."""
    for at, first, block in _numbered(lines, r"  \d+ failing$", r"\S.*\bexit code|npm (?:ERR|error)|  \d+ passing"):
        names = [first, *block]
        end = next((index for index, line in enumerate(names[:10], 1) if line.endswith(":")), 1)
        yield Failure(
            " › ".join(map(str.strip, names[:end])).removesuffix(":"), at, frames_chain(names[end:]) or _NO_REASON
        )


def _rspec(lines: Lines) -> Iterator[Failure]:
    for at, name, block in _numbered(lines, "Failures:$", "Finished in |Pending: "):
        # The line that failed is quoted first.
        said = [line for line in block if "Failure/Error: " not in line]
        yield Failure(name, at, frames_chain(said) or frames_chain(block) or _NO_REASON)


def _phpunit(lines: Lines) -> Iterator[Failure]:
    listed = r"There (?:was|were) \d+ (?:error|failure)s?:$"
    for at, name, block in _numbered(lines, listed, r"There (?:was|were) \d+ |--$|FAILURES!|ERRORS!"):
        yield Failure(name, at, frames_chain(block) or _NO_REASON)


def _go(lines: Lines) -> Iterator[Failure]:
    """With -v a test's messages come before its verdict, and otherwise after it."""
    messages: defaultdict[str, list[Raised]] = defaultdict(list)
    failed, test = dict[str, int](), ""
    for at, line in enumerate(lines):
        if named := re.match(r"=== (?:RUN|CONT|NAME) +(\S+)|\s*--- (FAIL|PASS|SKIP): (\S+) \(", line):
            test = named[1] or named[3]
            failed |= {test: at} if named[2] == "FAIL" else {}
        elif test and (said := re.match(r"\s+(\S+\.go:\d+): ?(.*)", line)):
            more = takewhile(lambda each: re.match(r"\s{5,}(?!\S+\.go:\d+:|--- )\S", each), lines[at + 1 : at + 30])
            text, *detail = [
                " ".join(each.split()) for each in [said[2], *more] if each.strip() and not _TESTIFY_NOISE.match(each)
            ] or [""]
            messages[test].append(Raised(text, said[1], tuple(detail[:10])))
        elif test and line.startswith("panic: "):
            places = (found[1] for each in lines[at : at + 200] if (found := re.match(r"\s+(\S+\.go:\d+)", each)))
            messages[test].append(
                Raised(re.sub(r" \[recovered.*", "", line), next((each for each in places if not is_foreign(each)), ""))
            )
            failed.setdefault(test, at)
        elif re.match(r"(?:ok  |FAIL)\t", line):
            yield from _go_failures(failed, messages)
            failed, messages, test = {}, defaultdict(list), ""
    yield from _go_failures(failed, messages)


def _go_failures(failed: dict[str, int], messages: dict[str, list[Raised]]) -> Iterator[Failure]:
    for name, at in failed.items():
        if said := messages[name]:
            earlier = (f"{each.place}: {each.message}" for each in said[:-1][-3:])
            yield Failure(name, at, (said[-1]._replace(detail=(*said[-1].detail, *earlier)),))
        elif not any(other.startswith(f"{name}/") for other in failed):
            yield Failure(name, at, _NO_REASON)


def _cargo(lines: Lines) -> Iterator[Failure]:
    unexplained = {
        found[1]: at
        for at, line in enumerate(lines)
        if (found := re.match(r"test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. FAILED$", line))
    }
    for at, match, block in _blocks(lines, r"---- (.+) stdout ----$", r"failures:$|successes:$"):
        text = "\n".join(block)
        unexplained.pop(match[1], None)
        if panic := re.search(
            r"(?s)panicked at (?:'(.*?)', )?(\S+:\d+:\d+):?(.*?)(?:\nstack backtrace:|\nnote: |\Z)", text
        ):
            other_panic = re.search("(?s)(?<=\nnote: )panic did not contain.*", text)
            said, place = (other_panic[0] if other_panic else panic[1] or panic[3]).strip().split("\n"), panic[2]
        else:
            said, place = text[max(text.rfind("Error: "), 0) :].strip().split("\n"), ""
        yield Failure(match[1], at, (Raised(said[0], place, tuple(filter(None, map(str.strip, said[1:7])))),))
    yield from (Failure(name, at, _NO_REASON) for name, at in unexplained.items())


def _maven(lines: Lines) -> Iterator[Failure]:
    verdict = r"(?:\[ERROR\] )?(?!Tests run)(\S.*?) (?:-- | )Time elapsed: .*<<< (?:FAILURE|ERROR)!"
    for at, match, block in _blocks(lines, verdict, r"\[(?:INFO|ERROR|WARNING)\]|Results ?:"):
        yield Failure(re.sub(r"^(\w+)\(([\w.$]+)\)$", r"\2.\1", match[1]), at, frames_chain(block) or _NO_REASON)


def _gradle(lines: Lines) -> Iterator[Failure]:
    for at, match, block in _blocks(lines, r"(\w\S* > .+) FAILED$", r"\S"):
        yield Failure(match[1], at, frames_chain(block) or _NO_REASON)


FINDERS: dict[Callable[[Lines], Iterator[Failure]], tuple[str, ...]] = {
    _pytest: ("= FAILURES =", "= ERRORS =", "short test summary info", "INTERNALERROR>"),
    _unittest: ("=\nFAIL: ", "=\nERROR: ", "=\nUNEXPECTED SUCCESS: "),
    _jest: ("\n  ● ",),
    _coverage: ("\nJest: ", "\nERROR: Coverage for ", "\nFAIL Required test coverage"),
    _vitest: (" FAIL  ",),
    _mocha: (" failing\n",),
    _rspec: ("\nFailures:\n",),
    _phpunit: ("\nFAILURES!", "\nERRORS!"),
    _go: ("--- FAIL: ", "panic: test timed out"),
    _cargo: (" stdout ----", " ... FAILED\n"),
    _maven: ("<<< FAILURE!", "<<< ERROR!"),
    _gradle: (" FAILED\n",),
}
"""Each with words of which its output has one."""
