"""Tasks as written in YAML, and cases: a task with its files written and its `${facts}` filled in."""

import random
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from tiny_context_evals.errors import EvalError, described
from tiny_context_evals.generators import GENERATORS, Facts
from tiny_context_evals.grading import Grader

SUITE = Path(__file__).parent / "suite"

TaskKind = Literal["one-call", "several-calls", "built-in"]


class Task(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: str = Field(pattern=r"^[a-z0-9-]+$")
    kind: TaskKind = "one-call"
    tags: list[str] = []
    files: str
    """The name of a generator, or a folder, which a YAML file gives relative to itself."""
    question: str
    answer_as: str
    grade: dict[str, Any]
    wrong: str
    """A plausible wrong answer, which the grader must reject."""
    tool: str
    arguments: dict[str, Any]
    """With `tool`, the call that an agent would make first, knowing only the question."""
    shell: str | None = None
    """The best command for the job, which `offline` runs in bash beside the call."""
    evidence: list[str | list[str]] = []
    """What a reply must hold for the answer to be there; an inner list, on one line. By default, the answer itself."""


@dataclass(frozen=True, kw_only=True)
class Case:
    task: Task
    prompt: str
    grader: Grader
    wrong: str
    arguments: dict[str, Any]
    evidence: list[list[str]]


def load_tasks(folder: Path = SUITE, patterns: Sequence[str] = ()) -> list[Task]:
    """The tasks whose id, kind, tool or one of whose tags matches a pattern; all of them if there is none."""
    tasks = [task for path in task_files(folder) for task in _tasks_in(path)]
    if not tasks:
        raise EvalError(f"{folder} has no tasks. Give a folder of .yaml files, each a list of tasks.")
    if repeated := [name for name, count in Counter(task.id for task in tasks).items() if count > 1]:
        raise EvalError(f"More than one task is called {', '.join(repeated)}. Give each its own id.")
    for pattern in patterns:
        if not any(_matches(task, pattern) for task in tasks):
            raise EvalError(f"No task matches {pattern!r}. List them with `tiny-context-evals tasks`.")
    return [task for task in tasks if not patterns or any(_matches(task, pattern) for pattern in patterns)]


def check_tasks(tasks: list[Task]) -> None:
    """Raises for a fault in a task's facts or grader, which would otherwise stop a run halfway."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for number, files in enumerate(dict.fromkeys(task.files for task in tasks)):
            folder = Path(scratch, str(number))
            facts = write_files(files, folder, seed=0)
            for case in (case_of(task, facts) for task in tasks if task.files == files):
                if case.grader.accepts(case.wrong, folder):
                    raise EvalError(f"The grader of {case.task.id} accepts its wrong answer. Make `grade` stricter.")


def task_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.y*ml"))


def _tasks_in(path: Path) -> list[Task]:
    try:
        tasks = TypeAdapter(list[Task]).validate_python(yaml.safe_load(path.read_bytes()))
    except (yaml.YAMLError, ValidationError) as error:
        raise EvalError(f"{path} is not a list of tasks: {described(error)}") from error
    for task in tasks:
        if task.files not in GENERATORS:
            folder = (path.parent / task.files).resolve()
            if not folder.is_dir() or path.resolve().is_relative_to(folder):
                raise EvalError(
                    f"{path}: the files of {task.id} are {task.files!r}. "
                    f"Give a folder that doesn't hold the tasks, or one of {', '.join(GENERATORS)}."
                )
            task.files = str(folder)
    return tasks


def _matches(task: Task, pattern: str) -> bool:
    return any(fnmatchcase(name, pattern) for name in (task.id, task.kind, task.tool, *task.tags))


def write_files(files: str, folder: Path, seed: object) -> Facts:
    if files not in GENERATORS:
        shutil.copytree(files, folder)
        return {}
    folder.mkdir(parents=True)
    return GENERATORS[files](folder, random.Random(f"{files} {seed}"))


def case_of(task: Task, facts: Facts) -> Case:
    lines = [[each] if isinstance(each, str) else each for each in task.evidence]
    try:
        grader: Grader = TypeAdapter(Grader).validate_python(_filled(task.grade, facts))
        return Case(
            task=task,
            prompt=f"{_text(task.question, facts).strip()}\n\nEnd with a line `ANSWER: <{task.answer_as}>`.",
            grader=grader,
            wrong=_text(task.wrong, facts),
            arguments=_filled(task.arguments, facts),
            evidence=[[_text(phrase, facts) for phrase in line] for line in lines] or [[x] for x in grader.expected],
        )
    except KeyError as error:
        raise EvalError(f"{task.id} uses the fact {error}, but its files have {', '.join(facts) or 'none'}.") from error
    except ValidationError as error:
        raise EvalError(f"{task.id}: `grade` takes number; items and pattern; or file and content.") from error
    except ValueError as error:
        raise EvalError(f"{task.id}: {error}. Write a dollar sign as $$.") from error


def _filled(value: Any, facts: Facts) -> Any:
    """A string that is one placeholder becomes the fact itself, which may be a list."""
    if isinstance(value, dict):
        return {key: _filled(each, facts) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, facts) for each in value]
    if not isinstance(value, str):
        return value
    whole = Template.pattern.fullmatch(value)
    return facts[whole["braced"]] if whole and whole["braced"] else _text(value, facts)


def _text(template: str, facts: Facts) -> str:
    words = {name: ", ".join(fact) if isinstance(fact, list) else fact for name, fact in facts.items()}
    return Template(template).substitute(words)
