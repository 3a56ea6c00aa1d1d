"""summarize_log on what real compilers and test runners print."""

import json
import subprocess
import sys

import pytest

from tiny_context import file_map, query_table, summarize_log
from tiny_context_fixtures.builds import actions_log, build_output

PYTEST = [
    ("test_stored", "tests/test_till.py:4", "database is down"),
    *((f"test_free[{number}]", "till.py:2", "ZeroDivisionError") for number in range(3)),
    ("test_rounding", "tests/test_till.py:13", "3.0 == 4"),
    ("test_keys", "tests/test_till.py:15", "{'b': 2} != {'b': 3}"),
    ("test_setting", "till.py:7", "KeyError: 'colour'"),
]
JAVA = [
    ("rounding", "TillTest.java:6", "expected:<4> but was:<3>"),
    ("setting", "Till.java:5", 'For input string: "colour"'),
]
JAVASCRIPT = [
    ("rounds to pence", "till.test.js:5:19", "4"),
    ("loads a setting", "till.js:2:50", "SyntaxError"),
    ("keys", "till.test.js:10:45", '"b": 3'),
]
GO = [("TestRounding/pence", "till_test.go:6", "got 3, want 4"), ("TestFree", "/src/shop/till.go:3", "divide by zero")]
TYPESCRIPT = [("", "a.ts:1:7", "TS2322"), ("", "a.ts:2:39", "TS2339"), ("", "a.ts:3:7", "are incompatible")]
PHP = [
    ("testRounding", "/src/shop/tests/TillTest.php:4", "3 is identical to 4"),
    ("testFree", "/src/shop/tests/TillTest.php:7", "Division by zero"),
]
LINKER = ("", "/src/shop/b.c:2", "undefined reference to `rate'")
EXPECTED = {
    "pytest": PYTEST,
    "pytest-short": PYTEST,
    "pytest.xml": PYTEST,
    "pytest-collect": [("tests/test_bad.py", "tests/test_bad.py:1", "No module named 'nothing'")],
    "unittest": [
        ("test_setting", "/src/shop/till.py:7", "KeyError"),
        ("test_rounding", "/src/shop/test_unit.py:6", "3.0 != 4"),
    ],
    "jest": JAVASCRIPT,
    "vitest": JAVASCRIPT,
    "go": [("", "bad/bad.go:2:23", "undefined: missing"), *GO],
    "go-v": GO,
    "cargo": [("", "src/lib.rs:2:20", "expected `u8`, found `&str`"), ("", "src/lib.rs:3:14", "cannot find function")],
    "cargo-test": [
        ("result", None, "database is down"),
        ("setting", "src/lib.rs:1:46", "ParseIntError"),
        ("rounding", "src/lib.rs:3:25", "right: 4"),
    ],
    "maven": JAVA,
    "surefire.xml": JAVA,
    "maven-compile": [("", "/src/shop/src/main/java/shop/Till.java:4:18", "method missing")],
    "gradle": [
        ("rounding", "TillTest.java:6", "AssertionError"),
        ("setting", "TillTest.java:8", "NumberFormatException"),
    ],
    "gradle-compile": [("", "/src/shop/src/main/java/shop/Till.java:4", "method missing")],
    "gcc": [("", "a.c:4:10", "undeclared"), ("", "a.c:4:20", "too many arguments"), LINKER],
    "clang": [("", "a.c:4:10", "undeclared"), ("", "a.c:4:25", "too many arguments"), LINKER],
    "mocha": [("rounds", "test/till.js:3:31", "3 !== 4"), ("loads", "test/till.js:4:28", "SyntaxError")],
    "rspec": [("rounds", "./spec/till_spec.rb:3", "got: 3"), ("is free", "./till.rb:2", "Error: divided by 0")],
    "phpunit": PHP,
    "phpunit.xml": [*PHP, ("testNothing", "/src/shop/tests/TillTest.php:9", "did not perform any assertions")],
    "ant": [("", "/src/shop/build.xml:1", "Could not find file")],
    "gcc-template": [("", "a.cpp:4:18", "no match for")],
    "ruff": [
        ("", "till.py:1:1", "I001"),
        ("", "till.py:1:8", "imported but unused"),
        ("", "till.py:2:7", "Undefined name"),
    ],
    "eslint": [("", "/src/shop/till.js:2:1", "'rate' is not defined")],
    "unittest-group": [("test_settings", "/src/shop/test_unit.py:4", "bad port"), ("test_mended", None, "passed")],
    "cargo-panic": [("rounding", "src/lib.rs:3:17", 'expected substring: "overflow"')],
    "cargo-dependency": [("", None, "No such file or directory")],
    "tsc": TYPESCRIPT,
    "tsc-pretty": TYPESCRIPT,
}


def check(reply, expected):
    failures = reply.data["failures"]
    assert len(failures) == len(expected)
    for name, place, why in expected:
        (own,) = [each for each in failures if (each["test"] or "").endswith(name) and each["place"] == place]
        assert why in " ".join([own["message"], *own["detail"], *(each["message"] for each in own["causes"])])
        assert name in reply.text and why in reply.text


@pytest.mark.parametrize("name", EXPECTED)
def test_each_failure_has_its_place_and_its_reason(write, name):
    check(summarize_log(path=write(name if "." in name else "out.log", build_output(name))), EXPECTED[name])


@pytest.mark.parametrize("name", [name for name in EXPECTED if "." not in name])
def test_the_same_holds_inside_a_job_with_windows_line_ends(write, name):
    log = actions_log([("make deps", "ok", 0), ("make test", build_output(name), 1)]).replace("\n", "\r\n")
    check(summarize_log(path=write("job.txt", log)), EXPECTED[name])


def test_failures_with_one_cause_are_one_entry_and_progress_is_left_out(write):
    text = summarize_log(path=write("out.log", build_output("pytest"))).text
    assert "7 failures, 5 causes (6 failed, 1 passed, 1 error" in text
    assert text.count("ZeroDivisionError") == 1
    assert "noise" not in text and "Templates" not in text


@pytest.mark.parametrize("style", ["auto", "short", "native", "line", "no"])
def test_hundreds_of_failures_of_this_pytest_fit_in_one_reply(write, style):
    tests = (
        "import pytest\n@pytest.mark.parametrize('n', range(120))\ndef test_many(n): 1 / 0\ndef test_odd(): {}['key']\n"
    )
    write("test_a.py", tests)
    command = [sys.executable, "-m", "pytest", f"--tb={style}", "-p", "no:cacheprovider", "-c", write("pytest.ini", "")]
    reply = summarize_log(path=write("out.log", subprocess.run(command, capture_output=True).stdout))
    assert "121 failures, 2 causes" in reply.text
    assert "KeyError: 'key'" in reply.text


def test_go_s_events_read_like_its_text(write):
    events = [
        json.dumps({"Action": "output", "Output": line}, separators=(",", ":"))
        for line in build_output("go-v").splitlines(True)
    ]
    check(summarize_log(path=write("go.jsonl", "\n".join(events))), GO)


def test_a_test_that_should_panic_is_counted_once(write):
    log = "test b - should panic ... FAILED\n\nfailures:\n\n---- b stdout ----\nnote: test did not panic as expected\n"
    assert [each["test"] for each in summarize_log(path=write("a.log", log)).data["failures"]] == ["b"]


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (
            "  ● Test suite failed to run\n\n    Jest met an unexpected token\n\n    Details:\n\n    /a/b.js:1\n"
            "    import x\n\n    SyntaxError: No imports\n\n      at load (node_modules/jest/a.js:1:2)\n",
            ("run", "/a/b.js:1", "SyntaxError: No imports"),
        ),
        ('PASS a.js\nJest: "global" coverage threshold for lines (90%) not met: 50%\n', ("", None, "not met: 50%")),
        ("  1>C:\\My Shop\\a.h(18) : fatal error C1083: No file\n", ("", "C:\\My Shop\\a.h:18", "C1083")),
        ("MSBUILD : error MSB1009: No project.\n\nBuild FAILED.\n", ("", None, "No project")),
        ("Started by user\nfatal: no such host\nFinished: FAILURE\n", ("", None, "no such host")),
        ("[Pipeline] {\nMissing: no such tool\n\tat a.B.c(B.java:1)\nFinished: FAILURE\n", ("", None, "no such tool")),
        ('<testsuite name="till" tests="6" failures="1"/>', ("till", None, "names no test")),
        (
            "  ● adds\n\n    Error: no\n      at Object.<anonymous> (a.js:2:1)\n      at b (internal/c.js:9:5)\n",
            ("adds", "a.js:2:1", "Error: no"),
        ),
        ("Failed to compile.\n\n./a.ts:9:2\nType error: No such key.\n", ("", "./a.ts:9:2", "No such key")),
        ("Lint found 1 error\n/a/b.xml:8: Error: No such view [Missing]\n", ("", "/a/b.xml:8", "No such view")),
        (
            "error: no rule\n --> /h/.cargo/registry/a.rs:3:1\n  |\n ::: src/b.rs:8:2\n",
            ("", "src/b.rs:8:2", "no rule"),
        ),
    ],
)
def test_a_cause_or_a_place_that_is_printed_apart(write, log, expected):
    check(summarize_log(path=write("a.xml" if log[0] == "<" else "a.log", log)), [expected])


def test_testify_s_frames_are_no_cause(write):
    said = ["Error Trace:\t/a/b.go:2", "            \t\t/a/c.go:7", "Error:      \tShould be false", "Test: \tTestA"]
    log = "=== RUN   TestA\n    b.go:2: \n" + "".join(f"        \t{line}\n" for line in said) + "--- FAIL: TestA (0s)\n"
    [failure] = summarize_log(path=write("a.log", log)).data["failures"]
    assert (failure["message"], failure["detail"]) == ("Error: Should be false", [])


@pytest.mark.parametrize(
    ("printed", "expected"),
    [(build_output("pytest"), PYTEST), ("OSError: no README\nhint: look\n", [("", "Dockerfile:4", "no README")])],
    ids=["known", "unknown"],
)
def test_a_docker_build_gives_the_failures_of_the_program_that_it_ran(write, printed, expected):
    inner = "".join(f"#7 1.25 {line}\n" for line in printed.splitlines())
    end = '#7 ERROR: process "/bin/sh -c make" did not complete successfully: exit code: 1\n------\nDockerfile:4\n'
    check(summarize_log(path=write("a.log", f"#7 [3/3] RUN make\n{inner}{end}")), expected)


def test_a_crash_of_pytest_itself_is_a_failure(write):
    trace = [
        "Traceback (most recent call last):",
        '  File "conftest.py", line 4, in hook',
        "    1 / 0",
        "ZeroDivisionError: x",
    ]
    reply = summarize_log(path=write("a.log", "".join(f"INTERNALERROR> {line}\n" for line in trace)))
    assert "ZeroDivisionError: x at conftest.py:4" in reply.text


def test_the_step_that_failed_the_job_leads(write):
    steps = [
        ("npx tsc", build_output("tsc"), 2),
        ("pytest", build_output("pytest"), 1),
        ("docker compose logs", "bye", 0),
    ]
    reply = summarize_log(path=write("job.log", actions_log(steps)))
    assert reply.text.split("\n")[1].startswith("Failed step Run pytest")
    assert "Failed, but the job went on: Run npx tsc" in reply.text
    outline = file_map(path="job.log").data["outline"]
    assert [(each["title"], "FAILED" in each["detail"]) for each in outline[:3]] == [
        ("Run npx tsc", True),
        ("Run pytest", True),
        ("Run docker compose logs", False),
    ]


def test_a_step_of_an_unknown_program_gives_its_last_words_masked(write):
    said = "Connecting\nfatal: access denied for password=hunter2hunter2\nBye"
    reply = summarize_log(path=write("job.log", actions_log([("./deploy.sh", said, 3)])))
    assert reply.data["failures"][0]["message"].startswith("fatal: access denied")
    assert "hunter2" not in reply.text + json.dumps(reply.data)


def test_gitlab_s_verdict_goes_to_the_script_and_not_to_the_cleaning_up(write):
    def section(name, title, body):
        return f"section_start:1:{name}\r\x1b[0K{title}\n{body}\nsection_end:2:{name}\r\x1b[0K\n"

    log = section("step_script", "Executing step_script", build_output("go")) + section("cleanup", "Cleaning up", "")
    text = summarize_log(path=write("job.log", log + "ERROR: Job failed: exit code 1\n")).text
    assert text.split("\n")[1].startswith("Failed step Executing step_script")


def test_a_service_s_log_and_a_focus_still_get_templates(write):
    assert "Templates" in summarize_log(path=write("a.log", "2026-01-01 10:00:00 ERROR error: disk full\n" * 5)).text
    assert "Templates" in summarize_log(path=write("b.log", build_output("pytest")), focus="noise").text


def test_a_trace_in_the_journal_is_one_record(write):
    trace = [
        "Traceback (most recent call last):",
        '  File "/srv/app.py", line 7, in pay',
        "    1 / 0",
        "ZeroDivisionError: division by zero",
    ]
    records = [
        {
            "__CURSOR": f"s={at}",
            "__REALTIME_TIMESTAMP": str(1_767_225_600_000_000 + at),
            "PRIORITY": "6",
            "_PID": "9",
            "MESSAGE": message,
        }
        for at, message in enumerate(["started", "paying", *trace, "started"])
    ]
    reply = summarize_log(path=write("journal.json", "".join(json.dumps(each) + "\n" for each in records)))
    assert reply.data["records"] == 3
    assert "ZeroDivisionError: division by zero at /srv/app.py:7" in reply.text


MESSAGES = [
    "cache warmed in {} ms",
    "user {} signed in",
    "queue is {} deep",
    "flushed {} rows",
    "Lease renewed for {} s",
    "retry {} scheduled",
]


@pytest.mark.parametrize(
    "header",
    [
        "{time} {host:8} {part:10} {pid:6} ",
        "{time};{host};{part};INFO;",
        "{time} <{host}> ({part}) ",
        "{time} {host} {part} >> ",
        "{time}\tINFO\t{part}\t{part}/a.go:{pid}\t",
    ],
)
def test_a_header_in_no_known_style_is_found_by_what_repeats(write, header):
    hosts, parts = ["alpha", "beta", "gamma"], ["auth", "disk", "net", "ui", "jobs"]
    lines = [
        header.format(
            time=f"2026-01-01 10:{at // 60:02}:{at % 60:02}", host=hosts[at // 7 % 3], part=parts[at % 5], pid=at
        )
        + MESSAGES[at % 6].format(at)
        for at in range(600)
    ]
    rows = query_table(path=write("a.log", "\n".join(lines) + "\n"), sql="SELECT DISTINCT template FROM t").data["rows"]
    assert sorted(row[0] for row in rows) == sorted(each.format("<num>") for each in MESSAGES)


@pytest.mark.parametrize(
    "messages",
    [
        ["link from 10.0.0.1 () is up", "link from 10.0.0.2 (a.example.com) is up"],
        ["login by user= from 10.0.0.1", "login by user=ann from 10.0.0.1"],
        ['lock taken tag="Main View" by 7', 'lock taken tag="sync" by 8'],
        ["request via 10.0.0.1 done", "request via 10.0.0.1,10.0.0.2 done"],
        ["screen lit: true", "screen lit: false"],
    ],
)
def test_a_value_that_is_empty_or_of_several_words_makes_no_new_template(write, messages):
    assert (
        summarize_log(path=write("a.log", "".join(f"2026-01-01 10:00:00 INFO {each}\n" for each in messages))).data[
            "total_clusters"
        ]
        == 1
    )
