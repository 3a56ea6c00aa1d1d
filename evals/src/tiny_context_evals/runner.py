"""Working through a run's trials in a shuffled order, within its spending cap."""

import hashlib
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

from tiny_context_evals.agents import ADAPTERS
from tiny_context_evals.errors import EvalError
from tiny_context_evals.isolation import bare_environment
from tiny_context_evals.runs import Run, Settings
from tiny_context_evals.tasks import SUITE, Task, case_of, load_tasks, write_files
from tiny_context_evals.trial import run_trial

_MOST_INVALID_IN_A_ROW = 3


class Identity(TypedDict):
    """What must stay the same for a run's trials to be comparable."""

    agent_version: str
    product_version: str
    tasks_sha256: str


def identity(program: str, tasks: list[Task]) -> Identity:
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        done = subprocess.run([program, "--version"], env=bare_environment(Path(home)), capture_output=True, text=True)
    if done.returncode:
        raise EvalError(f"`{program} --version` failed in an empty home: {done.stderr.strip()[-300:]}")
    return {
        "agent_version": done.stdout.strip(),
        "product_version": version("tiny-context-core"),
        "tasks_sha256": hashlib.sha256("".join(task.model_dump_json() for task in tasks).encode()).hexdigest(),
    }


def check_credentials(settings: Settings) -> None:
    keys = ADAPTERS[settings.agent].key_variables
    if missing := [name for name in settings.pass_env if name not in os.environ]:
        raise EvalError(f"--pass-env names {', '.join(missing)}. Set that first.")
    if not (settings.scripted or settings.pass_env or any(map(os.environ.get, keys))):
        raise EvalError(f"Each trial has an empty home, so your login isn't used. Set {' or '.join(keys)}.")


def tasks_of(settings: Settings) -> list[Task]:
    """The tasks of a run that is being resumed."""
    tasks = [task for task in load_tasks(Path(settings.task_folder or SUITE)) if task.id in settings.tasks]
    for name, value in identity(settings.program, tasks).items():
        if value != getattr(settings, name):
            raise EvalError(f"The run's {name} was {getattr(settings, name)}, and is now {value}. Start a new run.")
    return tasks


def carry_out(run: Run, tasks: list[Task]) -> str | None:
    """Run the trials that have no result yet. Returns why it stopped, if some remain."""
    settings, invalid_in_a_row, remaining = run.settings, 0, 0
    for task, repeat, conditions in _schedule(settings, tasks):
        if not (waiting := [name for name in conditions if (task.id, repeat, name) not in run.results]):
            continue
        with TemporaryDirectory() as scratch:
            files = Path(scratch) / "files"
            case = case_of(task, write_files(task.files, files, (settings.seed, task.id, repeat)))
            for condition in waiting:
                if run.charged_usd + settings.trial_usd > settings.max_usd:
                    return f"Another trial could pass the cap of ${settings.max_usd:g}. Resume with a higher --max-usd."
                trial = run_trial(run, case, files, condition, repeat)
                verdict = f"{trial.status} ({trial.reason})" if trial.reason else trial.status
                print(f"{task.id}, {condition}, repeat {repeat}: {verdict}", flush=True)
                invalid_in_a_row = invalid_in_a_row + 1 if trial.status == "invalid" else 0
                remaining += trial.status == "invalid"
                if invalid_in_a_row == _MOST_INVALID_IN_A_ROW:
                    return f"{invalid_in_a_row} trials in a row were invalid. Mend the cause, then resume."
    return f"Invalid trials: {remaining}. Resume to run them again." if remaining else None


def _schedule(settings: Settings, tasks: list[Task]) -> Iterator[tuple[Task, int, list[str]]]:
    """A task's conditions stay together, so a run that stops early has whole pairs, made at about the same time."""
    rng = random.Random(settings.seed)
    for repeat in range(1, settings.repeats + 1):
        for task in rng.sample(tasks, len(tasks)):
            yield task, repeat, rng.sample(settings.conditions, len(settings.conditions))


@contextmanager
def sole_use(folder: Path) -> Iterator[Run]:
    """Two processes on one run would each spend up to the cap."""
    import fcntl

    if sys.platform == "win32":
        raise NotImplementedError("The evals need Linux or macOS.")
    with (Run(folder).folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise EvalError(f"Another process is working on {folder}. Wait for it, or stop it.") from error
        yield Run(folder)
