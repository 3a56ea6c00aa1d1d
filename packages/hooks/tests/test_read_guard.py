import json
import os
import re
import shutil
import subprocess

import pytest

from tiny_context import call
from tiny_context_fixtures.documents import write_contract, write_handbook
from tiny_context_fixtures.service_log import write_service_log
from tiny_context_fixtures.tables import write_sales_csv

GUARD = "tiny-context-read-guard"
BIG = "".join(f"# Part {n}\n\n{'Some words here. ' * 60}\n\n" for n in range(30))


def read(path, **more):
    return {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": str(path), **more}}


def shell(command):
    return {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}


@pytest.fixture
def big(project):
    (project / "big notes.md").write_text(BIG)
    return project / "big notes.md"


def test_a_pdf_is_answered_with_a_labelled_outline_and_calls_that_work(hook, project):
    contract = write_contract(project / "c.pdf", pages=6)
    decision = hook(GUARD, read(project / "c.pdf"))
    assert list(decision) == ["hookEventName", "permissionDecision", "permissionDecisionReason"]
    assert decision["permissionDecision"] == "deny"
    reason = decision["permissionDecisionReason"]
    assert "NOT the file's full text" in reason
    assert contract.clause_heading in reason
    calls = re.findall(r"(\w+)\((\{.*?\})\)", reason.splitlines()[-1])
    assert [tool for tool, _ in calls] == ["query_file", "read_section"]
    assert "1. Scope" in call("read_section", json.loads(calls[1][1])).data["text"]


def test_a_table_gets_its_columns_and_a_log_its_summary(hook, project):
    write_sales_csv(project / "sales.csv", 2_000)
    log = write_service_log(project / "app.log", 2_000)
    assert re.search(r"(?s)amount.*query_table\(", hook(GUARD, shell("cat sales.csv"))["permissionDecisionReason"])
    assert log.commonest_error in hook(GUARD, shell("cat app.log"), "--agent", "codex")["permissionDecisionReason"]


def test_an_office_file_is_answered_after_claude_refuses_it(hook, project):
    handbook = write_handbook(project / "h.docx", pages=4)
    refused = read(project / "h.docx") | {"tool_response": "<tool_use_error>This tool cannot read binary files."}
    decision = hook(GUARD, {"hook_event_name": "PostToolBatch", "tool_calls": [refused]})
    assert list(decision) == ["hookEventName", "additionalContext"]
    assert handbook.section in decision["additionalContext"]


def test_a_notebook_is_left_to_read_unless_that_refuses_it(hook, write):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": f"# {part}"} for part in BIG.split("# ")[1:]]
    write("project/a.ipynb", json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}))
    assert hook(GUARD, read("a.ipynb")) is None
    assert re.search(r"(?s)Part 29.*read_section\(", hook(GUARD, shell("cat a.ipynb"))["permissionDecisionReason"])
    refused = read("a.ipynb") | {"tool_response": "Notebook content (300KB) exceeds maximum allowed size (256KB)."}
    batch = {"hook_event_name": "PostToolBatch", "tool_calls": [refused], "session_id": "two"}
    assert "Part 29" in hook(GUARD, batch)["additionalContext"]


@pytest.mark.parametrize("kind", ["tar", "gztar", "xztar"])
def test_a_small_archive_is_listed(hook, project, write, kind):
    write("unpacked/terms.md", "# Terms\n")
    name = os.path.basename(shutil.make_archive(project / "docs", kind, project.parent / "unpacked"))
    assert "terms.md" in hook(GUARD, shell(f"cat {name}"))["permissionDecisionReason"]


def test_a_second_request_passes_in_that_conversation_whatever_the_cache(hook, big):
    no_cache = {"TINY_CONTEXT_NO_CACHE": "1"}
    assert hook(GUARD, read(big), environment=no_cache)
    assert hook(GUARD, read(big), environment=no_cache) is None
    assert hook(GUARD, shell("cat 'big notes.md'")) is None
    assert hook(GUARD, read(big) | {"session_id": "two"})


def test_it_passes_when_it_cannot_keep_its_record(hook, big):
    assert hook(GUARD, read(big), environment={"XDG_STATE_HOME": str(big), "HOME": str(big)}) is None


@pytest.mark.parametrize(
    "command", [r"cat big\ notes.md", '/bin/cat -n "big notes.md"', """bash -lc "nl -ba 'big notes.md'" """]
)
def test_plain_cat_like_commands_are_answered(hook, big, command):
    assert "Part 29" in hook(GUARD, shell(command))["permissionDecisionReason"]


@pytest.mark.parametrize("command", ["cat 'Q&A?.md'", 'cat "Q&A?.md"\n', "cat\tQ\\&A\\?.md"])
@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell's names")
def test_a_quoted_sign_is_part_of_the_name(hook, write, command):
    write("project/Q&A?.md", BIG)
    assert "Part 29" in hook(GUARD, shell(command))["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("command", "is_answered"),
    [
        (r"Get-Content .\docs\plan.md", True),
        ("gc -Raw -LiteralPath 'o''clock.md' -Encoding UTF8", True),
        ('type small.md, "docs\\plan.md"', True),
        (r"Get-Content docs\plan.md -Tail 5", False),
        (r"Get-Content docs\plan.md | Select-Object -First 5", False),
        (r"(Get-Content docs\plan.md)[0..5]", False),
        ("Get-Content docs/plan.md\nmake", False),
        (r"Remove-Item docs\plan.md", False),
    ],
)
def test_powershell_is_read_by_its_own_rules(hook, write, command, is_answered):
    write("project/small.md", "# Small\n")
    for name in ("docs/plan.md", "o'clock.md"):
        write(f"project/{name}", BIG)
    assert ("Part 29" in str(hook(GUARD, shell(command) | {"tool_name": "PowerShell"}))) is is_answered


def test_everything_else_passes(hook, big, project):
    (project / "small.md").write_text("# Small\n")
    (project / "photo.png").write_bytes(b"\x89PNG" + bytes(50_000))
    (project / "blob").write_bytes(bytes(range(256)) * 200)
    passing = [
        *(read(project / name) for name in ("small.md", "photo.png", "blob", "missing.md", ".")),
        *(read(big, offset=0), read(big, limit=50), read(big, pages="1")),
        *(shell(f"{start} 'big notes.md' {end}") for start, end in [("cat", "| wc"), ("cat", "> x"), ("head", "")]),
        *(shell("less +100 'big notes.md'"), shell("""cat 'big notes.md' "$(date)" """)),
        *(shell("""bash -c "cat 'big notes.md' | wc" """), shell("cat 'big notes.md'\nmake"), shell(" ")),
        *(shell("bat -r 1:5 'big notes.md'"), shell("cat 'unclosed"), read(big) | {"tool_name": "Edit"}),
        *(read(big) | {"hook_event_name": "Stop"}, {"hook_event_name": "PreToolUse"}, "", "[1]", "not json"),
    ]
    assert [payload for payload in passing if hook(GUARD, payload)] == []
    assert hook(GUARD, read(big), "--agent", "other") is None
    assert hook(GUARD, read(big), environment={"TINY_CONTEXT_READ_GUARD_KB": "500"}) is None
    assert hook(GUARD, read(big))


def test_a_passing_read_never_imports_the_core(executable, project):
    (project / "small.md").write_text("# Small\n")
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    payload = json.dumps(read(project / "small.md"))
    imports = subprocess.run([executable(GUARD)], input=payload, capture_output=True, text=True, env=env).stderr
    assert "tiny_context_hooks.guard" in imports
    assert "tiny_context." not in imports


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_nothing_outside_the_project_and_no_secret_is_shown(hook, project, tmp_path):
    outside = tmp_path / "outside.md"
    for path in (outside, project / ".env"):
        path.write_text(BIG)
    (project / "link.md").symlink_to(outside)
    assert [hook(GUARD, read(path)) for path in (outside, project / "link.md", project / ".env")] == [None] * 3
    wandered = shell("cat outside.md") | {"cwd": str(tmp_path)}
    assert hook(GUARD, wandered, environment={"CLAUDE_PROJECT_DIR": str(project)}) is None
    (tmp_path / "rollout.jsonl").write_text(json.dumps({"type": "session_meta", "payload": {"cwd": str(project)}}))
    assert hook(GUARD, wandered | {"transcript_path": str(tmp_path / "rollout.jsonl")}, "--agent", "codex") is None
    assert hook(GUARD, wandered, "--project", ".", "--agent", "codex") is None


def test_the_next_calls_work_from_the_project_when_the_shell_has_moved(hook, project, write):
    write("project/docs/plan.md", BIG)
    answer = hook(GUARD, shell("cat plan.md") | {"cwd": str(project / "docs")}, f"--project={project}")
    assert f'query_file({{"path":{json.dumps(str(project / "docs/plan.md"))}' in answer["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("settings", "rule", "shown"),
    [
        ("project/.claude/settings.json", "Read(./private/**)", False),
        ("project/.claude/settings.local.json", "Read(/private)", False),
        ("project/.claude/settings.json", "Read(*.md)", False),
        ("home/.claude/settings.json", "Read(/{project}/private/plan.md)", False),
        ("home/.claude/settings.json", "Read", False),
        ("project/.claude/settings.json", "Read(./public/**)", True),
        ("project/.claude/settings.json", "Edit(./private/**)", True),
    ],
)
def test_claudes_deny_rules_hold(hook, project, write, settings, rule, shown):
    write("project/private/plan.md", BIG)
    write(settings, json.dumps({"permissions": {"deny": [rule.format(project=project.as_posix())]}}))
    assert bool(hook(GUARD, read(project / "private/plan.md"))) is shown


@pytest.mark.parametrize("name", ["#1.md", "!urgent.md", "plan[1].md"])
def test_a_deny_rule_holds_for_a_name_that_looks_like_a_pattern(hook, project, write, name):
    write(f"project/{name}", BIG)
    write("project/.claude/settings.json", json.dumps({"permissions": {"deny": [f"Read(./{name})"]}}))
    assert hook(GUARD, read(project / name)) is None
    write("project/.claude/settings.json", "{}")
    assert hook(GUARD, read(project / name))


def test_unreadable_settings_mean_silence(hook, big, write):
    write("project/.claude/settings.json", '{"permissions": {"deny": ["Read(big*)",')
    assert hook(GUARD, read(big)) is None


def test_an_overrun_exits_0_with_no_decision(executable):
    with subprocess.Popen([executable(GUARD)], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as waiting:
        assert (waiting.stdout.read(), waiting.wait()) == (b"", 0)


def functions(number, lines):
    body = "        total = total * 31 + len(self.entries)\n" * lines
    return "class Ledger:\n" + "".join(f"    def step_{at}(self, total):\n{body}" for at in range(number))


def test_ordinary_source_passes_and_a_huge_file_is_outlined_with_its_methods(hook, write):
    write("project/ordinary.py", functions(43, 40))
    write("project/huge.py", functions(43, 80))
    assert hook(GUARD, read("ordinary.py")) is None
    assert "def step_42" in hook(GUARD, read("huge.py"))["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("many.py", functions(1_500, 1)), ("flat.txt", "Some words here.\n" * 3_000)],
    ids=["cut", "no headings"],
)
def test_a_read_passes_where_the_outline_could_not_stand_in(hook, write, name, text):
    write(f"project/{name}", text)
    assert hook(GUARD, read(name)) is None


@pytest.mark.parametrize("command", ["cd 'my logs' && cat big.log", 'cd "my logs"; cat big.log'])
def test_a_change_of_folder_is_followed(hook, project, command):
    (project / "my logs").mkdir()
    log = write_service_log(project / "my logs/big.log", 2_000)
    assert log.commonest_error in hook(GUARD, shell(command))["permissionDecisionReason"]
    assert hook(GUARD, shell("cd $LOGS && cat big.log")) is None


def test_a_large_notebook_is_outlined_for_read_too(hook, write):
    cells = [{"cell_type": "markdown", "metadata": {}, "source": f"# {part * 5}"} for part in BIG.split("# ")[1:]]
    write("project/a.ipynb", json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}))
    assert "Part 29" in hook(GUARD, read("a.ipynb"))["permissionDecisionReason"]


def test_a_deny_rule_holds_however_accents_are_spelt(hook, project, write):
    write("project/re\u0301sume\u0301.md", BIG)
    write("project/.claude/settings.json", json.dumps({"permissions": {"deny": ["Read(./résumé.md)"]}}))
    assert hook(GUARD, read(project / "re\u0301sume\u0301.md")) is None
    write("project/.claude/settings.json", "{}")
    assert hook(GUARD, read(project / "re\u0301sume\u0301.md"))
