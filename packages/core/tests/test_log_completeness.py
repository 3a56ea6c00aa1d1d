"""Nothing in a log's line is lost, merged or guessed."""

import json
import os
import random
from datetime import UTC, datetime

import pytest
from table_files import answer

from tiny_context import ToolError, summarize_log


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("Jun 14 15:16:0N web1 ftpd[20N]: connection", {"host": "web1", "process": "ftpd", "pid": 200}),
        (
            "2026-01-05 10:00:0N,120 [pool-N] INFO com.shop.Cart - added",
            {"thread": "pool-0", "logger": "com.shop.Cart"},
        ),
        (
            "2026-01-05 10:00:0N.120  INFO 77 --- [  main] o.s.Boot : up",
            {"pid": 77, "thread": "main", "logger": "o.s.Boot"},
        ),
        ("Jul  3 21:30:0N mac Mail Agent[3N]: woke", {"host": "mac", "process": "Mail Agent", "pid": 30}),
        ("[Mon Jan 05 10:00:0N.120 2026] [core:error] [pid 7N] [client 10.0.0.1:5] AH00126: bad", {"pid": 70}),
        ("2026-01-05 10:00:0N,120 INFO [IPC handler 18 on 622] org.a.Task: done", {"thread": "IPC handler 18 on 622"}),
        ("2026-01-05T10:00:0NZ INFO [req-aN] done", {"request_id": "req-a0"}),
    ],
)
def test_a_table_has_the_raw_record_and_its_headers_fields(write, line, fields):
    lines = [
        f"{line.replace('INFO', '?').replace('N', str(n)).replace('?', 'INFO')} {word}"
        for n, word in enumerate(["one", "two", "six"])
    ]
    path = write("app.log", "\n".join([lines[0], "    and more", *lines[1:], ""]))
    assert answer(path, f"SELECT raw, {', '.join(fields)} FROM t")[0] == [f"{lines[0]}\n    and more", *fields.values()]
    assert answer(path, "SELECT raw FROM t OFFSET 1") == [[lines[1]], [lines[2]]]


@pytest.mark.parametrize(
    ("more", "routine", "grave"),
    [
        ({"reqId": "a", "app": "core"}, 1, 3),
        ({"pid": 1}, 30, 50),
        ({"lineno": 1}, 20, 40),
        ({"channel": "a"}, 200, 400),
        ({"facility": 1}, 6, 3),
    ],
)
def test_numeric_levels_follow_their_format(write, more, routine, grave):
    records = [
        {"time": "2026-01-05T10:00:00Z", "level": n, "msg": f"saw {n}", **more} for n in (routine, routine, grave)
    ]
    path = write("app.log", "".join(json.dumps(record) + "\n" for record in records))
    assert summarize_log(path=path).data["levels"] == {"ERROR": 1, "INFO": 2}


def test_a_line_with_no_break_spaces_is_its_own_record(write):
    text = "2026-01-05 10:00:00 INFO up\n" * 5 + "2026-01-05\xa010:00:09\xa0ERROR\xa0disk\xa0full\n"
    assert summarize_log(path=write("app.log", text)).data["levels"] == {"ERROR": 1, "INFO": 5}


def test_a_late_word_of_hex_letters_is_its_own(write):
    draw = random.Random(1)
    lines = [f"2026-01-05T10:00:00Z INFO job {draw.getrandbits(96):024x} is ready\n" for _ in range(9_000)]
    lines += ["2026-01-05T10:00:01Z INFO the link is dead\n"] * 1_200 + [
        "2026-01-05T10:00:02Z INFO the link is faded\n"
    ]
    clusters = summarize_log(path=write("app.log", "".join(lines))).data["clusters"]
    assert [each["count"] for each in clusters if "dead" in each["template"]] == [1_200]


def test_dates_that_read_two_ways_are_settled_or_refused(write):
    path = write("app.log", "03/04/2024 10:00:00 INFO up\n03/04/2024 10:05:00 ERROR down\n")
    with pytest.raises(ToolError, match="date_order"):
        summarize_log(path=path)
    with pytest.raises(ToolError, match="date_order"):
        answer(path, "SELECT max(time) FROM t")
    assert answer(path, "SELECT level FROM t ORDER BY time DESC LIMIT 1") == [["ERROR"]]
    assert summarize_log(path=path, date_order="dmy").data["first"] == "2024-04-03T10:00:00"
    os.utime(path, (written := datetime(2024, 3, 4, 11, tzinfo=UTC).timestamp(), written))
    assert summarize_log(path=path).data["first"] == "2024-03-04T10:00:00"
    overnight = write("night.log", "03/04/2024 23:50:00 INFO up\n04/04/2024 00:05:00 INFO down\n")
    assert summarize_log(path=overnight).data["first"] == "2024-04-03T23:50:00"
