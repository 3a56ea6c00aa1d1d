"""Work that a worker leaves for after its reply."""

import os

import chore_jobs
import pytest
from processes import eventually

from tiny_context.host import Runner


@pytest.fixture
def runner(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.path.dirname(chore_jobs.__file__))
    with Runner() as started:
        yield started


def test_a_chore_holds_up_no_call_and_leaves_no_file_when_killed(runner, tmp_path):
    worker, temporary = runner.run(os.getpid), tmp_path / "half written"
    runner.run(chore_jobs.leave_endless_chore, str(temporary))
    eventually(temporary.exists)
    assert [runner.run(os.getpid) for _ in range(3)] == [worker] * 3
    runner.close()
    assert not temporary.exists()


def test_a_failed_chore_stops_nothing(runner, tmp_path):
    worker = runner.run(os.getpid)
    runner.run(chore_jobs.leave_failing_chore_and_another, str(tmp_path / "done"))
    eventually((tmp_path / "done").exists)
    assert runner.run(os.getpid) == worker
