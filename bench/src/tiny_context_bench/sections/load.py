"""Many agents on one server and one cache, while files change, calls are cancelled and workers are killed."""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import NamedTuple

import psutil

from tiny_context_bench.clients import SharedMcpClient
from tiny_context_bench.inputs.changing import FILES, FIRST_VERSION, NOTES, QUESTIONS, STOCK, ChangingFile
from tiny_context_bench.page import count, duration, megabytes, paragraphs, table
from tiny_context_bench.run import Run

_AGENTS = 8
_CALLS = 5_000
_ROUNDS = 5
_SLOW_QUERIES = 10
_ENDLESS = "SELECT sum(hash(range)) FROM t, range(1000000000000)"

_METHOD = """
Each agent has a folder of small files, and makes every fourth call on another agent's. Before three calls in ten it
rewrites a file to the same size, or adds to its log. A reply is right if it holds the answer for a version that existed
during the call. One call in 50 is cancelled, and before one in 200 a worker is killed, which may fail that worker's
call. Memory is resident memory. The server holds three descriptors for each worker that it has at the time.
"""


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.begun = dict.fromkeys(FILES, FIRST_VERSION - 1)
        self.written = dict(self.begun)
        for file in FILES:
            self.change(file)

    def change(self, file: ChangingFile) -> None:
        self.begun[file] += 1
        file.write(self.path, self.begun[file])
        self.written[file] = self.begun[file]


class _Held(NamedTuple):
    server_bytes: int
    server_descriptors: int
    worker_bytes: int
    worker_descriptors: int


def measure(run: Run) -> str:
    agents, calls = (3, 150) if run.quick else (_AGENTS, _CALLS)
    top = Path(mkdtemp(dir=run.scratch))
    folders = [_Folder(top / f"agent-{agent}") for agent in range(agents)]
    outcomes: Counter[str] = Counter()
    held, started = [], time.perf_counter()
    with run.environment() as environment, SharedMcpClient(top, environment) as server:
        with ThreadPoolExecutor(agents) as pool:
            for turn in range(_ROUNDS):
                work = [
                    pool.submit(_act, run, server, folders, agent, turn, calls // _ROUNDS // agents)
                    for agent in range(agents)
                ]
                for each in work:
                    outcomes += each.result()
                held.append(_held_by(server))
        seconds = time.perf_counter() - started
        overtaking = "" if run.quick else _behind_slow_queries(run, server, folders[0])
    summary = (
        f"{agents} agents made {calls:,} mixed calls in {duration(seconds)}: {outcomes['right']:,} replies were right "
        f"and {outcomes['wrong']} wrong or stale.\n{outcomes['cancelled']} calls were cancelled, "
        f"{outcomes['lost']} lost their worker, and {outcomes['changed']} said that the file changed under them."
    )
    rows = [
        [count((turn + 1) * calls // _ROUNDS), megabytes(each[0]), count(each[1]), megabytes(each[2]), count(each[3])]
        for turn, each in enumerate(held)
    ]
    header = ("After calls", "Server's memory", "Its descriptors", "Largest worker's memory", "Its descriptors")
    return paragraphs(summary, table(header, rows), *filter(None, [overtaking]), _METHOD)


def _act(run: Run, server: SharedMcpClient, folders: list[_Folder], agent: int, turn: int, calls: int) -> Counter[str]:
    chance, outcomes = random.Random(f"{agent} {turn}"), Counter[str]()
    for _ in range(calls):
        question = chance.choice(QUESTIONS)
        if chance.random() < 0.3:
            folders[agent].change(question.file)
        if chance.random() < 0.005:
            with suppress(psutil.Error, IndexError):
                random.choice(psutil.Process(server.process.pid).children()).kill()
        folder = chance.choice(folders) if chance.random() < 0.25 else folders[agent]
        oldest = folder.written[question.file]
        asked, pending = server.start(question.tool, question.asked_of(folder.path))
        if chance.random() < 0.02:
            time.sleep(chance.random() / 50)
            server.cancel(asked)
            outcomes["cancelled"] += 1
            continue
        reply = pending.result()
        answers = [question.answer(version) for version in range(oldest, folder.begun[question.file] + 1)]
        if any(answer in reply for answer in answers):
            outcomes["right"] += 1
        elif "ended in mid-call (signal 9)" in reply:
            outcomes["lost"] += 1
        elif len(answers) > 1 and "while being read" in reply:
            outcomes["changed"] += 1
        else:
            outcomes["wrong"] += 1
            run.require(False, f"Under load, {question.tool} gave none of {answers}: {reply[:300]!r}")
    return outcomes


def _descriptors(process: psutil.Process) -> int:
    if sys.platform == "win32":
        return process.num_handles()
    return process.num_fds()


def _held_by(server: SharedMcpClient) -> _Held:
    main, workers = psutil.Process(server.process.pid), [(0, 0)]
    for worker in main.children():
        with suppress(psutil.Error):
            workers.append((worker.memory_info().rss, _descriptors(worker)))
    return _Held(main.memory_info().rss, _descriptors(main), *max(workers))


def _behind_slow_queries(run: Run, server: SharedMcpClient, folder: _Folder) -> str:
    endless = {"path": str(folder.path / STOCK.name), "sql": _ENDLESS, "timeout_ms": 120_000}
    slow = [server.start("query_table", endless) for _ in range(_SLOW_QUERIES)]
    time.sleep(3)
    answers = [server.call("file_map", {"path": str(folder.path / NOTES.name)}) for _ in range(9)]
    run.require(not any(reply.done() for _, reply in slow), "A query that should be endless has ended")
    for asked, _ in slow:
        server.cancel(asked)
    for answer in answers:
        run.check("A quick call behind slow ones", answer.text, ["Week 39"])
    times = [answer.seconds for answer in answers]
    return (
        f"Three seconds after {_SLOW_QUERIES} endless queries began, `file_map` answers in {duration(median(times))} "
        f"(the median of nine calls; the slowest took {duration(max(times))})."
    )
