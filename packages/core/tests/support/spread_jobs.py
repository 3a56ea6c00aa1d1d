"""Work for helper processes, which must be able to import it."""

import os
import time

from tiny_context.model import spreading
from tiny_context.model.errors import LockedFile


def prepare():
    return do


def do(item):
    if item == "locked":
        raise LockedFile("a.pdf", "it has a password.")
    if item == "crash":
        os.abort()
    if item == "hoard":
        hoard = b"x" * (400 << 20)
        time.sleep(60)
        return len(hoard)
    while item == "spin":
        pass
    time.sleep(item % 3 / 1000)
    return item, os.getpid()


def run(items, forks):
    """The results, the error that ended them, and the worker's own id."""
    spreading.FORKS, results = forks, []
    try:
        for result in spreading.spread(prepare, items, expected_seconds=9):
            results.append(result)
    except LockedFile as error:
        return results, error.reason, os.getpid()
    return results, None, os.getpid()


def call_eagerly(calls, forks):
    """The replies with helpers started for any work at all, and how often they were."""
    from unittest.mock import patch

    from tiny_context import call

    with (
        patch.multiple(spreading, FORKS=forks, _SECONDS_WORTH_HELP={forks: -1}),
        patch.object(spreading, "_helpers", wraps=spreading._helpers) as helpers,
    ):
        return [call(*each) for each in calls], helpers.call_count
