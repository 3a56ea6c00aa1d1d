"""summarize_log: incidents, ranking, filters, damaged files and scale."""

import gzip
import json
import random
import re
import string
from datetime import datetime, timedelta

import pytest

from tiny_context import ToolError, call
from tiny_context.reply.tokens import estimate_tokens
from tiny_context.tools import tool_named
from tiny_context_fixtures.incidents import INCIDENTS, calm_log, failing_dependency, password_guessing

START = datetime(2025, 1, 5, 10)
TRACE = 'Traceback (most recent call last):\n  File "pay.py", line 9, in charge\n    post()\nConnectionError: refused\n'


def summarize(path="app.log", **arguments):
    return call("summarize_log", {"path": path, **arguments})


def at(seconds, text):
    return f"{(START + timedelta(seconds=seconds)).isoformat()}Z {text}\n"


def in_order(*groups):
    return "".join(sorted(line for group in groups for line in group))


def counts(reply):
    return {cluster["template"]: cluster["count"] for cluster in reply.data["clusters"]}


def words(seed):
    generator = random.Random(seed)
    while True:
        yield "".join(generator.choices(string.ascii_lowercase[6:], k=7))


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("make", INCIDENTS)
def test_the_default_reply_explains_an_incident(write, make, seed):
    incident = make(seed, 4_000)
    reply = summarize(write(incident.file_name, incident.text))

    assert [text for text in incident.evidence if text not in reply.text] == []
    assert estimate_tokens(reply.text) < 900
    [burst] = reply.data["bursts"]
    for found, planted in ((burst["start"], incident.start), (burst["end"], incident.end)):
        assert abs(datetime.fromisoformat(found[:19]).replace(year=planted.year) - planted) <= timedelta(seconds=20)
    assert f"Burst {burst['start'][11:19]}–{burst['end'][11:19]}" in reply.text
    assert burst["per_minute"] > 10 * burst["normal_per_minute"]


@pytest.mark.parametrize(("seed", "records"), [(1, 300), (2, 3_000), (3, 3_000), (4, 20_000)])
def test_a_calm_log_has_no_burst(write, seed, records):
    reply = summarize(write("app.log", calm_log(seed, records)))
    assert reply.data["bursts"] == []
    assert "No bursts." in reply.text


def test_busy_hours_and_an_hourly_job_are_no_bursts(write):
    seconds = [s for s in range(0, 86_400, 5) if 9 * 3600 < s < 18 * 3600 or s % 30 == 0]
    traffic = [at(s, "ERROR lost a packet" if n % 20 == 0 else "INFO served") for n, s in enumerate(seconds)]
    job = [at(hour * 3600 + s, "WARN skipped a row") for hour in range(24) for s in range(20)]
    assert summarize(write("app.log", in_order(traffic, job))).data["bursts"] == []


def test_two_bursts_are_told_apart_and_one_may_last_to_the_end(write):
    traffic = [at(s, "INFO served") for s in range(0, 7200, 3)]
    first = [at(s, "ERROR cache refused") for s in range(600, 720)]
    second = [at(s, "ERROR disk is full") for s in range(3000, 7200)]
    bursts = summarize(write("app.log", in_order(traffic, first, second))).data["bursts"]
    assert sorted((each["start"][11:19], each["end"][11:19], each["count"]) for each in bursts) == [
        ("10:10:00", "10:11:59", 120),
        ("10:50:00", "11:59:59", 4200),
    ]


def test_like_bursts_far_apart_stay_apart_and_a_crash_loop_stays_whole(write):
    traffic = [at(s, "INFO served") for s in range(0, 7200, 3)]
    apart = [at(start + s, "ERROR cache refused") for start in (600, 6000) for s in range(100)]
    loop = [at(start + s, "WARN restarting") for start in range(2000, 3300, 60) for s in range(5)]
    bursts = summarize(write("app.log", in_order(traffic, apart, loop))).data["bursts"]
    assert [(each["what"], each["count"]) for each in bursts] == [("errors", 100), ("errors", 100), ("warnings", 110)]


def test_a_flood_names_the_client_that_stands_out_only_within_it(write):
    usual = [at(s, f"INFO served client 10.0.{s % 200}.{s % 7}") for s in range(7200)]
    flood = [at(3600 + s // 20, "INFO served client 203.0.113.9") for s in range(1500)]
    text = summarize(write("app.log", in_order(usual, flood))).text
    assert re.search(r"rose: #1 .*\(203\.0\.113\.9 ~\d+%\)", text)


def test_an_incident_among_many_templates_stays_short(write):
    incident = failing_dependency(1, 4_000)
    names = words(0)
    kinds = [" ".join(next(names) for _ in range(3)) for _ in range(30)]
    chatter = [f"2025-03-12T{12 + n % 4}:{n % 59:02}:00.000Z INFO  [misc] {kinds[n % 30]} {n}\n" for n in range(3_000)]
    reply = summarize(write("app.log", in_order(incident.text.splitlines(True), chatter)))
    assert len(reply.data["clusters"]) == 15
    assert all(text in reply.text for text in incident.evidence)
    assert estimate_tokens(reply.text) < 900


def test_commonest_values_are_shown_where_they_stand_out(write):
    assert "upstream=db-2 98%" in summarize(write("app.log", failing_dependency(1, 500).text)).text
    assert "203.0.113.77 97%" in summarize(write("auth.log", password_guessing(1, 500).text)).text


def test_one_fatal_and_one_rare_line_outrank_many_commoner_templates(write):
    names = words(1)
    kinds = [f"{level} {next(names)} {next(names)}" for level in ["INFO", "ERROR"] * 30]
    lines = [at(s, kinds[s % 60]) for s in range(6_000)]
    lines[3000:3000] = [at(3000, "FATAL heap is corrupt"), at(3000, "INFO key rotated by hand")]
    reply = summarize(write("app.log", "".join(lines)))

    assert reply.data["clusters"][0]["line"] == 3001
    assert "heap is corrupt" in reply.text
    assert "key rotated by hand" in reply.text
    assert "47 more templates (4,700 records)" in reply.text
    assert reply.follow_ups[0].arguments == {"path": "app.log", "max_clusters": 50}


def test_every_sample_is_at_its_line(write):
    write(
        "app.log", (at(0, "INFO up") + "\n" + at(1, "ERROR failed") + TRACE + at(2, "WARN slow")).replace("\n", "\r\n")
    )
    clusters = summarize().data["clusters"]
    assert [cluster["line"] for cluster in clusters] == [3, 8, 1]
    for cluster in clusters:
        section = call("read_section", {"path": "app.log", "locator": {"lines": str(cluster["line"])}})
        assert section.data["text"].strip() == cluster["sample"]


@pytest.fixture
def hour(write):
    lines = [at(minute * 60, f"INFO tick {minute}") for minute in range(61)]
    lines[10] = at(600, "WARN queue is long")
    lines[50] = at(3000, "ERROR charge failed") + TRACE
    write("app.log", "".join(lines))


@pytest.mark.parametrize(
    ("arguments", "levels"),
    [
        ({"focus": "errors"}, {"ERROR": 1}),
        ({"focus": "warnings"}, {"ERROR": 1, "WARN": 1}),
        ({"focus": "connectionerror"}, {"ERROR": 1}),
        ({"focus": r"tick 5\d$|queue"}, {"WARN": 1, "INFO": 9}),
        ({"focus": "post("}, {"ERROR": 1}),
        ({"since": "15m"}, {"ERROR": 1, "INFO": 15}),
        ({"since": "2025-01-05T12:49:00+02:00", "until": "10:51"}, {"ERROR": 1, "INFO": 2}),
        ({"until": "50m"}, {"WARN": 1, "INFO": 10}),
        ({"until": "2025-01-05", "focus": "errors"}, {"ERROR": 1}),
    ],
)
def test_filters_keep_whole_records(hour, arguments, levels):
    reply = summarize(**arguments)
    assert reply.data["levels"] == levels
    assert ("ConnectionError: refused at pay.py:9 in charge" in reply.text) == ("ERROR" in levels)


def test_the_window_is_stated(hour):
    assert "Window 2025-01-05 10:30:00 to 2025-01-05 11:00:00: 31 of 61 records" in summarize(since="30m").text


def test_a_window_is_exact_to_the_fraction(write):
    write("app.log", "".join(f"2025-01-05T10:00:0{s}.{ms}Z INFO tick\n" for s in (1, 2) for ms in (700, 100, 400)))
    data = summarize(since="2025-01-05T10:00:01.4", until="2025-01-05T10:00:02.4").data
    assert (data["records"], data["first"], data["last"]) == (
        4,
        "2025-01-05T10:00:01.400000Z",
        "2025-01-05T10:00:02.400000Z",
    )


def test_no_match_offers_what_exists(hour):
    reply = summarize(focus="qeue")
    assert reply.data["clusters"] == []
    assert "No records match. Similar words: queue. The log has ERROR 1, WARN 1, INFO 59." in reply.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"since": "yesterday"}, "since can't be 'yesterday'.*30m"), ({"since": "5m", "until": "20m"}, "is after until")],
)
def test_a_bad_window_is_explained(hour, arguments, message):
    with pytest.raises(ToolError, match=message):
        summarize(**arguments)


def test_a_log_without_times_refuses_since(write):
    reply = summarize(write("build.txt", "compiling unit 1\ncompiling unit 2\nlink failed\n"))
    assert counts(reply) == {"link failed": 1, "compiling unit <num>": 2}
    assert reply.data["first"] is None
    with pytest.raises(ToolError, match="no times were found"):
        summarize("build.txt", since="5m")


def test_a_glob_merges_rotated_files_by_time(write):
    write("logs/app.log", at(200, "INFO tick 3"))
    write("logs/app.log.1", at(100, "INFO tick 2"))
    write("logs/app.log.2.gz", gzip.compress(at(0, "INFO tick 1").encode()))
    write("logs/app.log.png", b"\x89PNG\r\n\x1a\n")
    reply = summarize("logs/app.log*")
    [cluster] = reply.data["clusters"]
    assert (cluster["count"], cluster["path"], cluster["line"]) == (3, "logs/app.log.2.gz", 1)
    assert (cluster["first"], cluster["last"]) == ("2025-01-05T10:00:00Z", "2025-01-05T10:03:20Z")
    assert [each["path"] for each in reply.data["skipped"]] == ["logs/app.log.png"]


def test_a_truncated_gzip_among_several_is_read_as_far_as_it_goes(write):
    write("logs/app.log", at(200, "INFO tick 3"))
    packed = gzip.compress("".join(at(0, f"INFO {n * n}") for n in range(80_000)).encode(), 1)
    write("logs/app.log.1.gz", packed[: len(packed) * 9 // 10])
    reply = summarize("logs/app.log*")
    assert 70_000 < reply.data["lines"] < 80_000
    assert "logs/app.log.1.gz: The gzip file is truncated" in reply.text


def test_junk_a_huge_line_and_a_half_written_end_get_notes(write):
    good = "".join(at(s, f"INFO tick {s}") for s in range(600)).encode()
    junk = b"\x00\x01\x02\xff\xfe\x03" * 20 + b"\n"
    huge = at(700, "WARN dump " + "x" * 9_000_000).encode()
    reply = summarize(write("app.log", good + junk + huge + at(800, "ERROR the end").encode() + b"2025-01-05T10:1"))

    assert reply.data["lines"] == 604
    assert reply.data["levels"] == {"ERROR": 1, "WARN": 1, "INFO": 600}
    assert reply.data["clusters"][0]["line"] == 603
    for note in ("junk was skipped in line 601", "characters: line 602", "(604) has no line end"):
        assert note in reply.text
    assert len(reply.text) < 2_500


def test_past_ten_thousand_templates_the_rest_count_as_other(write):
    names = words(2)
    lines = [at(n, "INFO " + " ".join(next(names) for _ in range(3))) for n in range(10_500)]
    reply = summarize(write("app.log", "".join(lines) + at(10_500, "FATAL out of disk")))
    others = {each["level"]: each["count"] for each in reply.data["clusters"] if each["template"] == "other"}
    assert others == {"FATAL": 1, "INFO": 500}
    assert "out of disk" in reply.text
    assert reply.data["records"] == 10_501


def test_a_trace_across_two_pieces_of_the_file_stays_whole(write):
    record = at(0, "ERROR charge failed") + TRACE.replace("post()", "post()" + " " * 3_000)
    reply = summarize(write("app.log", record * 700))
    assert counts(reply) == {"charge failed": 700}
    assert "trace ×700 [lines 1-5] ConnectionError" in reply.text


def test_one_stray_time_does_not_flatten_the_timeline(write):
    lines = ["1970-01-01T00:00:00Z INFO tick\n", *(at(s, "INFO tick") for s in range(0, 3600, 10))]
    assert "Per 5m from 2025-01-05 10:00:00: " + "30 " * 11 + "30\n" in summarize(write("app.log", "".join(lines))).text


def test_an_empty_log_and_a_binary_document(write):
    assert "the log is empty" in summarize(write("app.log", "")).text
    with pytest.raises(ToolError, match=r"a PDF file, not a log.*file_map"):
        summarize(write("app.log", b"%PDF-1.7\n"))


def test_one_json_document_is_sent_to_query_table(write):
    reply = summarize(write("export.json", json.dumps([{"level": "info", "msg": "up"}] * 3, indent=2)))
    assert "export.json is one JSON document" in reply.text
    assert [each.tool for each in reply.follow_ups] == ["query_table"]


def test_the_cache_changes_nothing_and_follows_the_file(write, cache_dir):
    write("app.log", failing_dependency(3, 2_000).text)
    first = summarize()
    assert list(cache_dir.glob("entries/*.json"))
    again = summarize()
    assert (first.data, first.text.rpartition("\n")[0]) == (again.data, again.text.rpartition("\n")[0])
    write("app.log", at(0, "INFO new"))
    assert counts(summarize()) == {"new": 1}


def test_the_outline_of_a_log(hour):
    reply = call("file_map", {"path": "app.log"})
    assert "log, 65 lines, 2025-01-05 10:00:00–11:00:00 UTC" in reply.text
    assert "ERROR  [lines 51, first of 1 record]" in reply.text


def test_the_definition_is_small():
    tool = tool_named("summarize_log")
    assert len(tool.description) + len(json.dumps(tool.input_schema, separators=(",", ":"))) <= 1_000


@pytest.mark.parametrize(("hours", "is_shown"), [(1, True), (12, False)])
def test_what_came_half_a_day_earlier_did_not_come_just_before(write, hours, is_shown):
    day = 24 * 3600
    calm = [at(second, "INFO tick") for second in range(0, 40 * day, 1_800)]
    burst = [at(20 * day + second, "ERROR refused") for second in range(0, 600, 3)]
    write("app.log", in_order(calm, burst, [at(20 * day - hours * 3600, "WARN config reloaded")]))
    assert ("just before" in summarize().text) == is_shown
