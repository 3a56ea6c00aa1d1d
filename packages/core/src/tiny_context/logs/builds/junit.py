"""The failures in a JUnit XML report."""

from collections import Counter

from tiny_context.logs.builds.failures import Build, Failure, Raised
from tiny_context.logs.builds.raised import chain_in
from tiny_context.model.values import ElementListener
from tiny_context.sources.colours import without_colour

_MOST_CHARACTERS = 200_000


class Report(ElementListener):
    def __init__(self) -> None:
        self._failures: list[Failure] = []
        self._counts: Counter[str] = Counter()
        self._case: dict[str, str] = {}
        self._open: tuple[dict[str, str], int] | None = None
        self._text = ""
        self._failing_suites: list[tuple[str, int]] = []

    def start(self, name: str, attributes: dict[str, str], line: int) -> None:
        self._counts[name] += 1
        if name == "testcase":
            self._case = attributes
        elif name == "testsuite" and any(attributes.get(each, "0").strip("0") for each in ("failures", "errors")):
            self._failing_suites.append((attributes.get("name", ""), line))
        elif name in ("failure", "error"):
            self._open, self._text = (attributes, line), ""

    def text(self, text: str) -> None:
        if self._open and len(self._text) < _MOST_CHARACTERS:
            self._text += text

    def end(self, line: int) -> None:
        if not self._open:
            return
        (attributes, line), case, self._open = self._open, self._case, None
        stated = (attributes.get("message") or attributes.get("type") or "").strip().partition("\n")[0]
        said = without_colour(self._text).split("\n")
        # PHPUnit begins with the test's name.
        first, *causes = chain_in(said[said[0].endswith(f"::{case.get('name')}") :]) or [
            Raised(stated or "failed, with no reason")
        ]
        if stated and not first.place and stated not in first.message:
            first = Raised(stated, "", (first.message, *first.detail))
        place = first.place or ":".join(filter(None, [case.get("file"), case.get("line")]))
        name = ".".join(dict.fromkeys(filter(None, [case.get("classname"), case.get("name")])))
        self._failures.append(Failure(name or "(no name)", line, (first._replace(place=place), *causes)))

    def build(self) -> Build:
        counts = (
            f"{self._counts[tag]:,} {word}" for tag, word in _COUNTED.items() if tag == "testcase" or self._counts[tag]
        )
        unnamed = (Raised("the suite counts failures, but names no test that failed"),)
        failures = self._failures or [
            Failure(name or "(no name)", line, unnamed) for name, line in self._failing_suites
        ]
        return Build(failures, [(1, ", ".join(counts))], [])


_COUNTED = {"testcase": "tests", "failure": "failed", "error": "with errors", "skipped": "skipped"}
