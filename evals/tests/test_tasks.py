"""The suite covers what it claims to, and every grader takes the right answer and refuses a plausible wrong one."""

import csv
from decimal import Decimal
from functools import cache

import pytest

from tiny_context.host import all_tools
from tiny_context_evals.errors import EvalError
from tiny_context_evals.grading import FileGrader, ItemsGrader, NumberGrader, final_answer, holds
from tiny_context_evals.tasks import case_of, check_tasks, load_tasks, write_files

TASKS = load_tasks()
OWN_TASK = """
- id: mine
  files: settings
  question: Which port?
  answer_as: the number
  grade: {number: "${port}"}
  wrong: 80
  tool: read_section
  arguments: {path: settings.toml}
"""


@pytest.fixture(scope="module")
def facts_of(tmp_path_factory):
    return cache(lambda files: write_files(files, tmp_path_factory.mktemp(files) / "files", seed=7))


def test_the_suite_is_broad():
    assert len(TASKS) >= 30
    assert {task.tool for task in TASKS if task.kind == "one-call"} == {tool.name for tool in all_tools()}
    assert {tag for task in TASKS for tag in task.tags} == {
        "coding",
        "messy",
        "several-files",
        "record-diff",
        "profile-batch",
    }
    assert {task.id for task in TASKS if task.kind == "built-in"} == {"small-file", "exact-string", "edit"}


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.id)
def test_a_grader_tells_right_from_plausibly_wrong(task, facts_of, tmp_path):
    case = case_of(task, facts_of(task.files))

    def accepts(answer):
        if isinstance(case.grader, FileGrader):
            (tmp_path / case.grader.file).write_text(answer)
        return case.grader.accepts(final_answer(f"It might have been {case.wrong}.\n\nANSWER: {answer}"), tmp_path)

    assert accepts(", ".join(case.grader.expected))
    assert not accepts(case.wrong)
    assert not accepts("I could not find it.")
    assert not accepts(case.prompt)


@pytest.mark.parametrize(
    ("message", "is_right"),
    [
        ("ANSWER: 1234.5", True),
        ("We had 7 rows.\n\n**Answer:** €1,234.50.", True),
        ("`ANSWER: EUR1234.50`", True),
        ("ANSWER: 99\nNo, wait.\nANSWER: 1234.5\n\nThat took 2 calls.", True),
        ("Of 7 rows:\nthe total is 1234.50", True),
        ("ANSWER: 1234.5 or 1243.5", False),
        ("ANSWER: -1234.5", False),
        ("ANSWER: 11234.5", False),
        ("ANSWER: 1234.51", False),
        ("I saw 1234.5.\nANSWER: unknown", False),
        ("", False),
    ],
)
def test_only_the_final_number_counts(message, is_right, tmp_path):
    assert NumberGrader(number="1234.50").accepts(final_answer(message), tmp_path) is is_right


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [("\n- a-2\n- A-1", True), ("A-1", False), ("A-1, A-2, A-3", False), ("A-1, A-22", False)],
)
def test_a_list_must_be_exact(answer, is_right, tmp_path):
    grader = ItemsGrader(items=["A-1", "A-2"], pattern=r"A-\d+")
    assert grader.accepts(final_answer(f"ANSWER: {answer}"), tmp_path) is is_right


def test_evidence_is_whole_words_and_whole_numbers():
    assert holds("×1,527 on 75\ndays", "1527")
    assert holds("×1,527 on 75\ndays", "75 days")
    assert not holds("×1,527 on 175 days", "527")
    assert not holds("×1,527 on 175 days", "75 days")


def test_the_seed_decides_the_files_and_the_answer(tmp_path):
    first, again, other = (write_files("german_export", tmp_path / str(n), seed) for n, seed in enumerate((1, 1, 2)))
    assert first == again != other
    with (tmp_path / "0/umsatz.csv").open(encoding="cp1252", newline="") as file:
        amounts = [row[2] for row in csv.reader(file, delimiter=";") if "Köln" in row]
    assert first["total"] == sum(Decimal(amount.replace(".", "").replace(",", ".")) for amount in amounts)


def test_tasks_are_chosen_by_id_kind_tool_or_tag():
    chosen = {task.id for task in load_tasks(patterns=["code-*", "profile-batch"])}
    assert chosen == {"code-methods", "code-callers", "invoices-faulty", "invoices-total"}
    with pytest.raises(EvalError, match="No task matches 'cod'"):
        load_tasks(patterns=["edit", "cod"])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("- [", "is not a list of tasks"),
        (OWN_TASK.replace("question", "prompt"), "0.question: Field required"),
        (OWN_TASK.replace("files: settings", "files: setings"), "or one of source_tree"),
        (OWN_TASK.replace("files: settings", "files: ."), "doesn't hold the tasks"),
        (OWN_TASK.replace("${port}", "${prot}"), "uses the fact 'prot', but its files have port"),
        (OWN_TASK.replace("{number", "{amount"), "`grade` takes number"),
        (OWN_TASK.replace("port?", "port costs $5?"), "Write a dollar sign"),
        (OWN_TASK.replace("wrong: 80", "wrong: port ${port}"), "accepts its wrong answer"),
        (OWN_TASK * 2, "More than one task is called mine"),
    ],
)
def test_a_faulty_task_is_explained(text, complaint, tmp_path):
    (tmp_path / "tasks.yaml").write_text(text)
    with pytest.raises(EvalError, match=complaint):
        check_tasks(load_tasks(tmp_path))
