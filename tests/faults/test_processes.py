"""A worker is killed, or the client cancels or vanishes."""

import json
import signal

import pytest
from processes import eventually, is_gone
from sample_files import csv_text
from serving import has_open

ENDLESS_SQL = {"sql": "SELECT sum(hash(range)) FROM t, range(1000000000000)", "timeout_ms": 200_000}


def start_endless(server, tool="query_table"):
    """(call, worker), once the worker is deep in work that native code does."""
    arguments = {
        "query_table": {"path": server.write("a.csv", csv_text(3)), **ENDLESS_SQL},
        "extract": {"path": server.write("a.json", "{}"), "jq": "last(repeat(1))"},
    }[tool]
    server.check_unharmed()
    before = {worker: worker.cpu_times().user for worker in server.workers()}
    call = server.start(tool, arguments)

    def busy():
        assert not call.done(), call.result()
        return [each for each in server.workers() if each.cpu_times().user > before.get(each, 0) + 0.7]

    return call, eventually(busy, 120)[0]


def writing_out(server):
    table = server.write("big.csv", csv_text(20_000))
    arguments = {"path": table, "sql": "FROM t, range(20)", "out": "result.csv"}

    def forget_result():
        (server.folder / "result.csv").unlink(missing_ok=True)

    is_writing = has_open(".part")
    return server.paused_when(
        "query_table", arguments, lambda worker: any(server.folder.glob("*.part")) and is_writing(worker), forget_result
    )


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=lambda how: how.name)
def test_a_killed_worker_fails_only_its_own_call(server, how):
    with writing_out(server) as (call, worker):
        assert "north" in server.reply("read_section", path="big.csv")
        worker.send_signal(how)
    answer = server.finish(call, may_crash=True)
    assert answer.failed
    assert f"ended in mid-call (signal {how.value})" in answer.text
    assert "Call again" in answer.text
    assert [path.name for path in server.folder.iterdir()] == ["big.csv"]


def test_a_worker_killed_while_idle_is_replaced_unnoticed(server):
    server.check_unharmed()
    server.kill_workers()
    assert "north" in server.reply("read_section", path=server.write("a.csv", csv_text(1)))


@pytest.mark.parametrize("tool", ["query_table", "extract"])
def test_cancelling_stops_the_work(start_server, tool):
    server = start_server()
    call, worker = start_endless(server, tool)
    server.cancel(call)
    eventually(lambda: is_gone(worker))
    server.check_unharmed()
    assert not call.done() or "result" not in call.result()


def test_cancelling_during_out_leaves_no_file(server):
    with writing_out(server) as (call, worker):
        server.cancel(call)
        eventually(lambda: is_gone(worker) and not server.leftovers())
    assert [path.name for path in server.folder.iterdir()] == ["big.csv"]


@pytest.mark.parametrize("leave", ["hang up", "terminate", "kill"])
def test_a_client_that_vanishes_leaves_no_process(start_server, leave):
    server = start_server()
    start_endless(server)
    processes = [server.process, *server.workers()]
    {"hang up": server.process.stdin.close, "terminate": server.process.terminate, "kill": server.process.kill}[leave]()
    eventually(lambda: all(map(is_gone, processes)))
    server.process.wait()
    assert leave == "kill" or server.leftovers() == []


def test_more_calls_at_once_than_there_are_workers_all_get_their_own_answer(server):
    names = [server.write(f"{n}.txt", f"This is file {n}.\n") for n in range(50)]
    calls = [server.start("read_section", {"path": name}) for name in names]
    for n, call in enumerate(calls):
        assert f"This is file {n}." in server.finish(call).text


def test_lines_that_are_no_request_leave_the_server_running(server):
    server.check_unharmed()
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 10**9}}
    for line in (b"", b"{half", b"\xff\xfe", b"[" * 5_000, json.dumps(cancel).encode()):
        server.send_line(line)
    assert "north" in server.reply("read_section", path=server.write("a.csv", csv_text(1)))


def test_a_quick_call_overtakes_more_slow_ones_than_usually_run_at_once(start_server):
    server = start_server(MAX_MEMORY_MB=512)
    # Each waits without using the processor, as on a slow disk.
    waiting = {"path": server.write("a.csv", csv_text(3)), "sql": "SELECT sleep_ms(200000)", "timeout_ms": 250_000}
    slow = [server.start("query_table", waiting) for _ in range(9)]
    assert "3 rows" in server.reply("file_map", path="a.csv")
    assert not any(call.done() for call in slow)
    for call in slow:
        server.cancel(call)
