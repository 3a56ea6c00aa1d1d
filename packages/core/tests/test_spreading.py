"""Helper processes, started as on Linux and as on the other systems."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import spread_jobs
from processes import busy_descendant, eventually, is_gone

from tiny_context import ToolError
from tiny_context.host import Runner

pytestmark = pytest.mark.parametrize("forks", [True, False] if sys.platform == "linux" else [False])


@pytest.fixture
def runner(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.path.dirname(spread_jobs.__file__))
    monkeypatch.setenv("TINY_CONTEXT_MAX_CORES", "3")
    monkeypatch.setenv("TINY_CONTEXT_MAX_MEMORY_MB", "400")
    with Runner() as started:
        yield started


def test_results_keep_their_order_up_to_an_error(runner, forks):
    results, error, worker = runner.run(spread_jobs.run, [*range(300), "locked", *range(50)], forks)
    assert [item for item, _ in results] == list(range(300))
    assert error == "LOCKED: it has a password."
    helpers = {pid for _, pid in results}
    assert len(helpers) == 3 and worker not in helpers
    assert not any(map(psutil.pid_exists, helpers))


@pytest.mark.parametrize(("item", "said"), [("crash", "ended in mid-call"), ("hoard", "memory passed")])
def test_a_helper_is_under_the_calls_limits(runner, forks, item, said):
    with pytest.raises(ToolError, match=said):
        runner.run(spread_jobs.run, [1, item, 2], forks)
    assert len(runner.run(spread_jobs.run, [1, 2], forks)[0]) == 2


def test_helpers_end_with_their_worker(runner, forks):
    worker = runner.run(os.getpid)
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(runner.run, spread_jobs.run, [1, "spin"], forks)
        helper = busy_descendant(worker)
        runner.close()
        assert isinstance(call.exception(), ToolError)
    eventually(lambda: is_gone(helper))
