"""`tiny-context-evals offline`, on the whole suite and on a user's own files."""

import json

OWN_TASKS = """
- &task
  id: there
  files: notes
  question: What is the door code in site.md?
  answer_as: the number
  grade: {number: 4711}
  wrong: 1234
  tool: read_section
  arguments: {path: site.md, locator: {heading: Door}}
- {<<: *task, id: elsewhere, arguments: {path: site.md, locator: {heading: Gate}}}
- {<<: *task, id: apart, arguments: {path: site.md}, evidence: [[gate, 4711]]}
- {<<: *task, id: refused, arguments: {path: 4711.md}}
- {<<: *task, id: uncounted, kind: several-calls, tool: file_map, arguments: {path: site.md}}
"""


def test_first_calls_answer_nine_tasks_in_ten(evals):
    done = evals("offline", "--json")
    report = json.loads(done.stdout)
    missed = [row for row in report["tasks"] if row["kind"] == "one-call" and not row["call"]["answered"]]
    assert done.returncode == 0, missed
    assert report["answered_by_call"] >= 0.9 * report["one_call_tasks"] >= 27
    assert report["answered_by_hook"] > 0
    jobs = [row for row in report["tasks"] if row["shell"]]
    assert sum(row["call"]["answered"] for row in jobs) >= 0.9 * len(jobs) >= 18


def test_too_few_answers_fail_the_check(evals, write):
    write("mine/tasks.yaml", OWN_TASKS)
    write("mine/notes/site.md", "# Door\n\nThe door code is 4711.\n\n# Gate\n\nThe gate code is 1234.\n")
    done = evals("offline", "--task-folder", "mine")
    assert done.returncode == 1
    assert "The first call holds the answer in 1 of 4 one-call tasks (25%)" in done.stdout
    assert "elsewhere lacks 4711" in done.stdout
    assert "apart lacks gate with 4711" in done.stdout
    assert "refused lacks a result" in done.stdout
