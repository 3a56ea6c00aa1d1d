"""Jobs for a worker that leave work for after the reply."""

import time
from pathlib import Path

from tiny_context import query_table
from tiny_context.model.context import after_reply, remove_if_killed


def leave_endless_chore(temporary):
    def chore():
        remove_if_killed(Path(temporary))
        Path(temporary).touch()
        time.sleep(600)

    after_reply(chore)


def leave_failing_chore_and_another(path):
    after_reply(lambda: 1 / 0)
    after_reply(Path(path).touch)


def count_twice(path):
    return [query_table(path=path, sql="SELECT count(*) FROM t").data["rows"] for _ in range(2)]
