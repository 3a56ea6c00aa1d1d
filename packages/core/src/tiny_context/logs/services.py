"""Several services' lines in one stream, as `docker compose logs` gives them. Each service has a layout of its own."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tiny_context.logs.containers import service_of
from tiny_context.logs.layouts import Entry, Layout, learn_layout, sample_of
from tiny_context.logs.times import NO_TIME, Calendar, Clock


class Services(Layout):
    """It parses a line that has `container | ` in front."""

    name = "mixed"
    has_fields = True

    def __init__(self, lines: Sequence[str], containers: Sequence[str], known: Calendar) -> None:
        super().__init__(None)
        self._calendar = known
        self._layouts: dict[str, Layout] = {"": Layout(None)}
        self.times(lines, containers)
        self.clock = max(filter(None, self.clocks), key=lambda clock: clock.stamp.has_date, default=None)

    def times(self, lines: Sequence[str], containers: Sequence[str]) -> list[float]:
        """Of lines without their prefix. A service's layout is learned when it is first met."""
        places = defaultdict(list)
        for at, container in enumerate(containers):
            places[service_of(container)].append(at)
        times = [NO_TIME] * len(lines)
        for service, indexes in places.items():
            own = [lines[at] for at in indexes]
            if service not in self._layouts:
                layout = self._layouts[service] = learn_layout(sample_of(own), self._calendar)
                if layout.clock and layout.clock.stamp.has_date:
                    layout.clock.settle(own, list)
            clock = self._layouts[service].clock
            # A time of day has no place among other services' dates.
            if clock and (self.clock is None or clock.stamp.has_date == self.clock.stamp.has_date):
                for at, time in zip(indexes, clock.read(own), strict=True):
                    times[at] = time
        return times

    @property
    def clocks(self) -> list[Clock | None]:
        return [each.clock for each in self._layouts.values()]

    def _parts(self, line: str) -> tuple[str, Layout, str]:
        container, _, text = line.partition(" | ")
        return container, self._layouts.get(service_of(container), self._layouts[""]), text

    def parse(self, line: str) -> Entry:
        container, layout, text = self._parts(line)
        entry = layout.parse(text)
        return entry._replace(header=container.rpartition("/")[2] or entry.header)

    def header_fields(self, line: str) -> dict[str, str]:
        _, layout, text = self._parts(line)
        return layout.header_fields(text)

    def line_pattern(self, line: str, message: list[str]) -> list[str] | None:
        container, layout, text = self._parts(line)
        pieces = layout.line_pattern(text, message)
        return pieces and [re.escape(f"{container} | "), *pieces]

    def essence(self, line: str) -> str | None:
        container, layout, text = self._parts(line)
        essence = layout.essence(text)
        return essence and container + essence
