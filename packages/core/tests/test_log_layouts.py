"""Logs behind a service's name, W3C logs, slow query logs, and logs that have no date."""

import json

import pytest

from tiny_context import ToolError, file_map, query_table, summarize_log

RECORDS = {
    "json": lambda level, n: json.dumps({"level": level, "ts": 1736071200 + n, "msg": "disk slow", "disk": n}),
    "logfmt": lambda level, n: f'time=2025-01-05T10:00:0{n}Z level={level} msg="disk slow" disk={n}',
    "plain": lambda level, n: f"2025-01-05 10:00:0{n} {level.upper()} disk slow",
}
PREFIXES = {"{}  | ": "{}", "{}-1  | ": "{}-1", "{}_1 | ": "{}_1", "[pod/shop-7d9f/{}] ": "pod/shop-7d9f/{}"}


def rows(path, sql):
    return query_table(path=path, sql=sql).data["rows"]


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("layout", RECORDS)
def test_a_prefix_hides_nothing(write, prefix, layout):
    lines = [prefix.format("api") + RECORDS[layout](level, n) for n, level in enumerate(["info", "warn", "info"])]
    path = write("a.log", "\n".join(lines) + "\n")
    assert summarize_log(path=path, focus="warnings").data["records"] == 1
    assert rows(path, "SELECT container, service, second(time), message, raw FROM t WHERE level = 'WARN'") == [
        [PREFIXES[prefix].format("api"), "api", 1, "disk slow", lines[1]]
    ]


@pytest.mark.parametrize("chatter", [1, 40_000])
def test_each_service_keeps_its_own_layout(write, chatter):
    lines = [f"plain-1  | {RECORDS['plain']('info', 0)}"] * chatter
    lines += [f"{name}-{n}  | {record('error', n)}" for n in (1, 2) for name, record in RECORDS.items()]
    path = write("a.log", "\n".join(["Attaching to plain-1", *lines, ""]))
    sql = "SELECT service, list(second(time) ORDER BY line), sum(disk), max(message) FROM t WHERE level = 'ERROR'"
    assert rows(path, sql + " GROUP BY 1 ORDER BY 1") == [
        ["json", [1, 2], 3, "disk slow"],
        ["logfmt", [1, 2], 3, "disk slow"],
        ["plain", [1, 2], None, "disk slow"],
    ]
    assert summarize_log(path=path).data["levels"] == {"ERROR": 6, "INFO": chatter}


def test_a_level_before_a_bar_is_no_service(write):
    path = write("a.log", "INFO     | started\nWARNING  | disk slow\nINFO     | done\n")
    assert summarize_log(path=path).data["levels"] == {"WARNING": 1, "INFO": 2}


def test_a_records_own_service_is_kept_too(write):
    path = write("a.log", 'api  | {"level":"info","msg":"up","service":"billing"}\n')
    assert rows(path, "SELECT service, service_ FROM t") == [["api", "billing"]]


def test_a_w3c_log_follows_its_directives(write):
    path = write(
        "a.log",
        "#Version: 1.0\n#Date: 12-Jan-1996 23:50:00\n#Fields: time cs-method cs-uri-stem sc-status\n"
        "23:59:00 GET /a 200\n00:01:00 GET /a 500\n"
        "#Date: 1996-03-01 08:00:00\n#Fields: date time sc-status cs-uri-stem cs(User-Agent) time-taken\n"
        '1996-03-02 09:00:00 404 /b "Lynx 2" 7\n1996-03-02 09:00:01 200 /b - 8\n',
    )
    sql = 'SELECT line, time::text, level, "cs-uri-stem", "cs(User-Agent)", "time-taken" FROM t'
    assert rows(path, sql) == [
        [4, "1996-01-12 23:59:00", "INFO", "/a", None, None],
        [5, "1996-01-13 00:01:00", "ERROR", "/a", None, None],
        [8, "1996-03-02 09:00:00", "WARN", "/b", "Lynx 2", 7],
        [9, "1996-03-02 09:00:01", "INFO", "/b", None, 8],
    ]
    assert rows(path, "SELECT raw FROM t WHERE line < 6") == [["23:59:00 GET /a 200"], ["00:01:00 GET /a 500"]]
    assert summarize_log(path=path).data["first"] == "1996-01-12T23:59:00Z"


def slow_query(seconds, statement):
    return (
        f"# User@Host: app[app] @ web [10.0.0.7]  Id: 4\n# Schema:   Killed: 0\n# Query_time: {seconds}  Rows_sent: 1\n"
        f"SET timestamp=1736071200;\n{statement}\n"
    )


@pytest.mark.parametrize("time", ["2025-01-05T09:00:00.000000Z", "250105  9:00:00"])
def test_a_slow_query_is_one_record(write, time):
    banner = "mysqld, Version: 8.0.1 (Source). started with:\nTcp port: 3306\nTime    Id Command    Argument\n"
    first = f"# Time: {time}\n" + slow_query(2.5, "SELECT a\nFROM b;")
    path = write("a.log", banner + first + banner + slow_query(0.5, "COMMIT;") * 3_000)
    assert rows(path, "SELECT line, message, ip, killed, raw FROM t WHERE query_time > 1") == [
        [4, "SELECT a FROM b;", "10.0.0.7", 0, first.strip()]
    ]
    assert rows(path, "SELECT time::text, count(*), sum(query_time) FROM t GROUP BY 1") == [
        ["2025-01-05 09:00:00", 3_001, 1502.5]
    ]
    assert summarize_log(path=path).data["records"] == 3_001


def test_times_of_day_get_no_date(write):
    path = write("logs/a.log", "23:58:00 INFO up\n23:59:00 WARN slow\n00:01:00 INFO up\n")
    reply = summarize_log(path=path)
    assert (reply.data["first"], reply.data["last"]) == ("23:58:00", "day 2 00:01:00")
    for text in (reply.text, file_map(path=path).text):
        assert "23:58:00–day 2 00:01:00, no date" in text
    assert rows(path, "SELECT day, time::text FROM t") == [[1, "23:58:00"], [1, "23:59:00"], [2, "00:01:00"]]
    assert summarize_log(path=path, since="23:59").data["records"] == 2
    with pytest.raises(ToolError, match="only times of day"):
        summarize_log(path=path, since="2025-01-05")

    write("logs/b.log", "2025-01-05 10:00:00 INFO up\n")
    data = summarize_log(path="logs").data
    assert (data["first"], data["last"], data["records"]) == ("2025-01-05T10:00:00", "2025-01-05T10:00:00", 4)
    assert rows("logs", "SELECT max(time)::text, count(time), count(*) FROM t") == [["2025-01-05 10:00:00", 1, 4]]
