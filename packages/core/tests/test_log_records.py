"""How logs are read, as their table shows it: times, headers, traces, templates and fields."""

import json
import os
import random
import string
import traceback
from collections import Counter
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiny_context import call
from tiny_context.inputs.paths import open_source
from tiny_context.logs import reads_as_log
from tiny_context_fixtures.incidents import INCIDENTS


@pytest.fixture
def rows(write):
    """`rows(text, sql)`, on a log last changed on 1 June 2025."""

    def query(text, sql, name="app.log"):
        write(name, text + "\n")
        os.utime(name, (datetime(2025, 6, 1, tzinfo=UTC).timestamp(),) * 2)
        return call("query_table", {"path": name, "sql": sql, "max_rows": 200}).data["rows"]

    return query


def summarize(path="app.log"):
    return call("summarize_log", {"path": path, "max_clusters": 50})


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        ("2025-01-15T10:02:03.250Z", "2025-01-15 10:02:03.25"),
        ("2025-01-15 10:02:03,250", "2025-01-15 10:02:03.25"),
        ("2025-01-15T12:32:03+02:30", "2025-01-15 10:02:03"),
        ("2025-01-15 02:02:03 PST", "2025-01-15 10:02:03"),
        ("2025/1/5 7:2:3", "2025-01-05 07:02:03"),
        ("2025-01-15 10:02", "2025-01-15 10:02:00"),
        ("[Wed Jan 15 10:02:03.5 2025]", "2025-01-15 10:02:03.5"),
        ("[15/Jan/2025:11:02:03 +0100]", "2025-01-15 10:02:03"),
        ("Jan 15, 2025 1:02:03 PM", "2025-01-15 13:02:03"),
        ("1/15/2025 12:02:03 AM", "2025-01-15 00:02:03"),
        ("25.01.2025 10:02:03", "2025-01-25 10:02:03"),
        ("25/01/15 10:02:03", "2025-01-15 10:02:03"),
        ("250115 100203", "2025-01-15 10:02:03"),
        ("20250115-10:2:3:7", "2025-01-15 10:02:03.007"),
        ("Jan  5 10:02:03", "2025-01-05 10:02:03"),
        ("Nov  5 10:02:03", "2024-11-05 10:02:03"),
        ("Feb 29 10:02:03", "2024-02-29 10:02:03"),
        ("01-15 10:02:03.250", "2025-01-15 10:02:03.25"),
        ("1736935323", "2025-01-15 10:02:03"),
        ("1736935323250", "2025-01-15 10:02:03.25"),
        ("10:02:03.250", "10:02:03.25"),
    ],
)
def test_time_formats(rows, stamp, time):
    assert rows(f"{stamp} WARN disk 4 is slow", "SELECT time::text, level, template FROM t") == [
        [time, "WARN", "disk <num> is slow"]
    ]


def test_mixed_zones_are_compared_in_utc(rows):
    stamps = ["2025-01-05T10:00:00+02:00", "2025-01-05T09:00:00Z", "2025-01-05T07:00:00", "2025-01-05T07:00:00-05:00"]
    assert rows("\n".join(f"{each} INFO tick" for each in stamps), "SELECT hour(time) FROM t") == [[8], [9], [7], [12]]
    reply = summarize()
    assert (reply.data["first"], reply.data["last"]) == ("2025-01-05T07:00:00Z", "2025-01-05T12:00:00Z")
    assert "Some times have no zone; UTC is assumed." in reply.text


@pytest.mark.parametrize(
    ("days", "years"),
    [
        (["Dec 31", "Jan  1", "Dec 31", "Jan  2"], [2024, 2025, 2024, 2025]),
        (["Mar  2", "Feb 27", "Mar  3"], [2025, 2025, 2025]),
    ],
)
def test_a_year_rolls_over_but_not_on_a_small_step_back(rows, days, years):
    text = "\n".join(f"{day} 10:00:00 web cron[1]: tick" for day in days)
    assert rows(text, "SELECT list(year(time) ORDER BY line) FROM t") == [[years]]
    assert f"no year; {years[0]} is assumed" in summarize().text


@pytest.mark.parametrize(
    "header",
    [
        "2025-01-05 10:00:0{n},123 {level} [pool-{n} {name}] com.example.{name}: ",
        "2025-01-05 10:00:0{n},123 - app.{name} - {level} - ",
        "2025-01-05 10:00:0{n}.123  {level} 41 --- [{name}] c.e.{name}     : ",
        "2025-01-05 10:00:0{n} - {level}  [{name}[id={n}]:Worker@7] - ",
        "2025-01-05 10:00:0{n}.123 | {level}    | {name}:run:4 - ",
        "2025-01-05 10:00:0{n}.123 UTC [4{n}] {name}@shop {level}:  ",
        "api.log.2025-01-01_09:00:00 2025-01-05 10:00:0{n}.1 77 {level} api.{name} [req-{n} - -] ",
        "[{level}] 2025-01-05 10:00:0{n} ",
        "\x1b[2m2025-01-05T10:00:0{n}Z\x1b[0m \x1b[31m{level}\x1b[0m {name}::db: ",
        "01-05 10:00:0{n}.123  1702  239{n} {level[0]} {name}: ",
        "{level[0]}0105 10:00:0{n}.123456       1 {name}.go:12] ",
        "{level}:{name}:",
        "{level:>5} [{name}] 2025-01-05 10:00:0{n},123 ",
    ],
)
def test_headers_are_learned(rows, header):
    records = [
        ("INFO", "alpha", "job 1 is done"),
        ("ERROR", "beta", "no route left"),
        ("INFO", "gamma", "job 2 is done"),
    ]
    text = "\n".join(header.format(n=n, level=level, name=name) + said for n, (level, name, said) in enumerate(records))
    assert rows(text, "SELECT level, template_id, message FROM t") == [
        ["INFO", 1, "job 1 is done"],
        ["ERROR", 2, "no route left"],
        ["INFO", 1, "job 2 is done"],
    ]


def test_a_message_that_every_line_shares_is_not_taken_for_header(rows):
    text = "\n".join(f"2025-01-05 10:00:0{n} INFO Processing: item {n} - done" for n in range(5))
    assert rows(text, "SELECT DISTINCT template FROM t") == [["Processing: item <num> - done"]]


TRACES = {
    "KeyError: 'sku' at cart.py:4 in total": 'Traceback (most recent call last):\n  File "app.py", line 9, in run\n'
    '    total()\n  File "cart.py", line 4, in total\n    item["sku"]\nKeyError: \'sku\'\n\n'
    "During handling of the above exception, another exception occurred:\n\n"
    'Traceback (most recent call last):\n  File "app.py", line 11, in run\n    fail()\nshop.Broken: no total',
    "java.io.EOFException: eof at a.Wire.read(Wire.java:7)": "java.lang.IllegalStateException: no\n"
    "\tat a.Api.get(Api.java:3)\nCaused by: java.io.EOFException: eof\n\tat a.Wire.read(Wire.java:7)\n\t... 3 more",
    "panic: nil map at /src/a.go:9 in main.put": "panic: nil map\n\ngoroutine 1 [running]:\nruntime.mapassign(0x1)\n"
    "\t/go/runtime/map.go:5 +0x1\nmain.put(...)\n\t/src/a.go:9 +0x2\nexit status 2",
    "TypeError: x is null at f (/srv/a.js:1:2)": "TypeError: x is null\n    at f (/srv/a.js:1:2)\n    at /b.js:3:4",
}
WRAPPERS = {
    "plain": lambda line: line,
    "docker": lambda line: json.dumps({"log": line + "\n", "stream": "stderr", "time": "2025-01-05T10:00:00.5Z"}),
    "cri": lambda line: f"2025-01-05T10:00:00.5Z stderr F {line}",
    "compose": lambda line: f"web-1  | {line}",
    "syslog": lambda line: f"Jan  5 10:00:00 web app[7]: {line}",
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("root", TRACES)
def test_a_trace_belongs_to_the_record_above(rows, root, wrapper):
    time = "2025-01-05T10:00:00Z " if wrapper == "plain" else ""
    lines = [f"{time}INFO up", f"{time}ERROR request failed", *TRACES[root].split("\n"), f"{time}INFO up"]
    found = rows("\n".join(map(WRAPPERS[wrapper], lines)), "SELECT line, level, message FROM t")
    assert [row[:2] for row in found] == [[1, "INFO"], [2, "ERROR"], [len(lines), "INFO"]]
    assert found[1][2].endswith(lines[-2])
    assert f"trace ×1 [lines 2-{len(lines) - 1}] {root}\n" in summarize().text


def test_a_line_that_the_runtime_split_is_joined(rows):
    text = "2025-01-05T10:00:00Z stdout P one hal\n2025-01-05T10:00:00Z stdout F f\n2025-01-05T10:00:01Z stdout F next"
    assert rows(text, "SELECT line, message FROM t") == [[1, "one half"], [3, "next"]]


def test_a_line_in_another_layout_is_a_record_of_its_own(rows):
    access = '10.0.0.1 - - [05/Jan/2025:10:00:00 +0000] "GET / HTTP/1.1" 200 5'
    text = "\n".join([access, "2025/01/05 10:00:07 [error] upstream is gone", access])
    assert rows(text, "SELECT second(time), level, template FROM t WHERE line = 2") == [
        [7, "ERROR", "upstream is gone"]
    ]


def test_placeholders_are_typed_and_params_fill_them(rows):
    params = ["12.5", "10.0.0.1:80", "/var/a.txt", "https://a.example/b?c=1", "jo@example.com", "0x1f", "7"]
    params.append("123e4567-e89b-12d3-a456-426614174000")
    text = "2025-01-05T10:00:00Z INFO took {}ms from {} reading {} via {} for {}, flags={} on db-{} ({})."
    assert rows(text.format(*params), "SELECT template, params FROM t") == [
        ["took <num>ms from <ip> reading <path> via <url> for <email>, flags=<hex> on db-<num> (<uuid>).", params]
    ]


def test_names_merge_but_levels_statuses_and_outcomes_do_not_even_in_a_long_log(rows):
    generator = random.Random(0)
    expected, lines = Counter(), []
    for _ in range(12_000):
        name = "".join(generator.choices(string.ascii_lowercase[6:], k=6))
        level, status = generator.choice(["INFO", "WARN"]), generator.choice([200, 404, 500])
        outcome, disk = generator.choice(["failed", "succeeded"]), generator.choice(["sda", "sdb"])
        message, template = generator.choice(
            [
                (f"login by {name} has {outcome}", f"login by <*> has {outcome}"),
                (f"GET /{name} {status} in {generator.randrange(999)}ms", f"GET <path> {status} in <num>ms"),
                (f"wrote {generator.getrandbits(64):#x} to {disk}", f"wrote <hex> to {disk}"),
            ]
        )
        lines.append(f"2025-01-05T10:00:00Z {level} {message}")
        expected[level, template] += 1
    found = rows("\n".join(lines), "SELECT level, template, count(*) FROM t GROUP BY ALL")
    assert {(level, template): records for level, template, records in found} == expected


def test_an_access_log_has_its_fields_and_levels(rows):
    line = '10.0.0.1 - - [05/Jan/2025:10:00:00 +0000] "GET /a?b=1 HTTP/1.1" {} 5 "-" "curl" rt=0.25'
    text = "\n".join(map(line.format, (200, 404, 503)))
    assert rows(text, "SELECT level, method, path, status, rt FROM t") == [
        [level, "GET", "/a?b=1", status, 0.25] for level, status in (("INFO", 200), ("WARN", 404), ("ERROR", 503))
    ]


def test_json_fields_are_typed_by_all_their_values_and_never_hide_a_column(rows):
    records = [
        {"level": 30, "time": 1736935323000, "msg": "paid", "zip": "12", "line": 7, "user": {"id": 1}},
        {"level": 50, "time": 1736935324000, "msg": "paid", "zip": "007", "ok": False},
    ]
    sql = 'SELECT line, second(time), level, zip, line_, "user.id", ok FROM t'
    assert rows("\n".join(map(json.dumps, records)), sql, "app.jsonl") == [
        [1, 3, "INFO", "12", 7, 1, None],
        [2, 4, "ERROR", "007", None, None, False],
    ]


@pytest.mark.parametrize("time", ["time=2025-01-05T10:00:07Z", "2025-01-05T10:00:07Z"])
def test_logfmt(rows, time):
    text = f'{time} level=warn msg="said \\"no\\"" tries=3'
    assert rows(text, "SELECT second(time), level, message, tries FROM t") == [[7, "WARN", 'said "no"', 3]]


@pytest.mark.parametrize(
    ("record", "is_log"),
    [
        ({"ts": 1736935323, "level": "info", "msg": "up"}, True),
        ({"log": "up\n", "stream": "stdout", "time": "2025-01-05T10:00:00Z"}, True),
        ({"timestamp": "2025-01-05T10:00:00Z", "message": "hello", "from": "jo"}, False),
        ({"time": 12, "level": 3, "text": "a game's save"}, False),
    ],
)
def test_only_plain_log_records_make_json_lines_a_log(write, record, is_log):
    assert reads_as_log(open_source(write("data.jsonl", (json.dumps(record) + "\n") * 3))) is is_log


def test_several_files_are_one_table_in_time_order(write):
    write("a.log", "2025-01-05T10:00:01Z INFO tick\n2025-01-05T10:00:03Z INFO tick\n")
    write("b.log", "2025-01-05T10:00:02Z INFO tick\n")
    found = call("query_table", {"path": "*.log", "sql": "SELECT filename, line, template_id FROM t"}).data["rows"]
    assert found == [["a.log", 1, 1], ["b.log", 1, 1], ["a.log", 2, 1]]


def assert_table_agrees_with_summary(path):
    sql = "SELECT template_id, template, count(*), min(line) FROM t GROUP BY ALL ORDER BY 1"
    table = call("query_table", {"path": path, "sql": sql}).data["rows"]
    clusters = summarize(path).data["clusters"]
    assert table == sorted([each["template_id"], each["template"], each["count"], each["line"]] for each in clusters)


@pytest.mark.parametrize("make", INCIDENTS)
def test_the_table_agrees_with_the_summary(write, make):
    incident = make(5, 1_000)
    assert_table_agrees_with_summary(write(incident.file_name, incident.text))


FRAGMENTS = [
    "2025-01-05T10:00:00Z", "Jan  5 10:00:00", "9999-99-99 99:99:99", "ERROR", "[x]", "a=1", 'msg="b', '{"msg":1}',
    "{", "<", "<num>", "\t", "at", "/", "::", "status=500", "é", "²", "\\", "...", "1 KB", "7", "Caused by:",
]  # fmt: skip


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=6).map(" ".join), max_size=12))
def test_any_text_gives_a_table_and_a_summary_that_agree(tmp_path_factory, lines):
    path = tmp_path_factory.mktemp("log") / "app.log"
    path.write_text("".join(line + "\n" for line in ["start", *lines]), "utf-8")
    assert_table_agrees_with_summary(str(path))


def test_the_frames_of_a_long_php_trace_belong_to_their_record(write):
    frames = "".join(f"#{number} /app/vendor/Kernel.php({number + 9}): Kernel->handle()\n" for number in range(60))
    record = '[2026-03-05 10:0%d:00] local.ERROR: No view {"exception":"x\n[stacktrace]\n' + frames + '#60 {main}\n"}\n'
    path = write("a.log", "".join(record % minute for minute in range(3)))
    assert call("query_table", {"path": path, "sql": "SELECT level, minute(time) FROM t"}).data["rows"] == [
        ["ERROR", minute] for minute in range(3)
    ]


def test_the_root_of_an_exception_group_is_one_of_its_members(write):
    try:
        {}["host"]
    except KeyError as member:
        group = ExceptionGroup("tasks", [member])
    try:
        raise group
    except ExceptionGroup:
        trace = traceback.format_exc()
    path = write("a.log", f"2026-03-05 10:00:00 ERROR stopped\n{trace}")
    assert "KeyError: 'host' at " in call("summarize_log", {"path": path}).text


@pytest.mark.parametrize(
    ("layout", "written"),
    [
        ("[10:00:{second:02}] [Server thread/{level}]: Step {second}", ["INFO", "WARN", "ERROR"]),
        ("[05-Mar-2026 10:00:{second:02} UTC] PHP {level}:  Step {second}", ["Notice", "Warning", "Fatal error"]),
        ("{level[0]}, [2026-03-05T10:00:{second:02}.5 #7] {level} -- : Step" + "\nlib/a.rb:5" * 3, ["INFO", "FATAL"]),
    ],
)
def test_levels_and_times_in_other_company(write, layout, written):
    levels = written * 6
    path = write("a.log", "".join(layout.format(second=at, level=each) + "\n" for at, each in enumerate(levels)))
    assert call("query_table", {"path": path, "sql": "SELECT second(time), level FROM t"}).data["rows"] == [
        [at, each.split()[0].upper()] for at, each in enumerate(levels)
    ]
