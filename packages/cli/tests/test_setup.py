"""`setup` and `doctor`, run as a user would, in an empty home."""

import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tiny_context_cli import main
from tiny_context_cli.clients import jsonc
from tiny_context_cli.clients.shells import invocation

APPLICATIONS = {"darwin": "Library/Application Support", "win32": "AppData/Roaming"}.get(sys.platform, ".config")
posix = pytest.mark.skipif(os.name == "nt", reason="needs symlinks and a POSIX shell")


@pytest.fixture(autouse=True)
def home(tmp_path, write, monkeypatch):
    (tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in list(os.environ):
        if name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "APPDATA", "LOCALAPPDATA", "SHELL") or name.startswith("XDG_"):
            monkeypatch.delenv(name)
    return tmp_path / "home"


@pytest.fixture
def setup(cli):
    def run(*words):
        done = cli("setup", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def load(path):
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text("utf-8"))


@pytest.mark.parametrize(
    ("client", "scope", "file", "key"),
    [
        ("claude-code", "user", "home/.claude.json", "mcpServers"),
        ("claude-code", "project", ".mcp.json", "mcpServers"),
        ("codex", "user", "home/.codex/config.toml", "mcp_servers"),
        ("codex", "project", ".codex/config.toml", "mcp_servers"),
        ("cursor", "user", "home/.cursor/mcp.json", "mcpServers"),
        ("cursor", "project", ".cursor/mcp.json", "mcpServers"),
        ("vscode", "user", f"home/{APPLICATIONS}/Code/User/mcp.json", "servers"),
        ("vscode", "project", ".vscode/mcp.json", "servers"),
        ("windsurf", "user", "home/.codeium/windsurf/mcp_config.json", "mcpServers"),
        ("windsurf", "project", ".devin/mcp_config.json", "mcpServers"),
        ("claude-desktop", "user", f"home/{APPLICATIONS}/Claude/claude_desktop_config.json", "mcpServers"),
        ("gemini", "user", "home/.gemini/settings.json", "mcpServers"),
        ("gemini", "project", ".gemini/settings.json", "mcpServers"),
    ],
)
def test_the_server_is_added_once_and_removed(setup, tmp_path, executable, client, scope, file, key):
    assert str(tmp_path / file) in setup(client, "--scope", scope, "--root", "home")
    written = files_in(tmp_path)
    assert list(written) == [tmp_path / file]
    entry = load(tmp_path / file)[key]["tiny-context"]
    assert (entry["command"], entry["args"]) == (executable("tiny-context-mcp"), ["--root", str(tmp_path / "home")])
    assert "Nothing to change" in setup(client, "--scope", scope)
    assert files_in(tmp_path) == written
    setup(client, "--scope", scope, "--remove")
    assert load(tmp_path / file) == {}


def test_a_dry_run_and_a_needless_removal_write_nothing(setup, tmp_path):
    said = setup("codex", "--hooks", "--dry-run")
    assert said.count("Would change") == 2
    assert "tiny-context-read-guard" in said
    assert "Nothing to change" in setup("claude-code", "--remove")
    assert not files_in(tmp_path)


def test_the_clients_own_variables_move_their_settings(setup, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "a"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "b"))
    setup("claude-code", "--hooks")
    setup("codex", "--hooks")
    expected = ["a/.claude.json", "a/settings.json", "b/config.toml", "b/hooks.json"]
    assert sorted(files_in(tmp_path)) == [tmp_path / name for name in expected]


@pytest.mark.parametrize(
    ("client", "file", "allowing"),
    [
        ("claude-code", ".claude/settings.json", '"mcp__tiny-context"'),
        ("codex", ".codex/config.toml", '"approve"'),
        ("gemini", ".gemini/settings.json", '"trust": true'),
    ],
)
def test_approval_is_lifted_only_on_request(setup, home, client, file, allowing):
    assert "ask for approval" in setup(client)
    assert not any(allowing.encode() in content for content in files_in(home).values())
    assert "ask for approval" not in setup(client, "--allow")
    setup(client)
    assert allowing in (home / file).read_text()
    setup(client, "--remove", "--allow")
    assert allowing not in (home / file).read_text()
    assert "Nothing to change" in setup(client)


JSONC = """\
// Servers for this machine
{
\t"inputs": [1.50, "caf\\u00e9", "http://not/a/comment"], /* as typed */
\t"servers": {
\t\t// The first
\t\t"other": {"command": "C:\\\\Tools\\\\other.exe",}, // why
\t\t/* "retired": {} */
\t},
}
"""
TOML = """\
# My model
model = 'big'   # literal

[mcp_servers.other]  # theirs
command = "other"

# Trusted folders
[projects."/projects/a b"]
trust_level = "trusted"
"""


@pytest.mark.parametrize(
    ("client", "file", "text"),
    [
        ("vscode", ".vscode/mcp.json", JSONC),
        ("vscode", ".vscode/mcp.json", "\ufeff" + JSONC.replace("\n", "\r\n")),
        ("cursor", ".cursor/mcp.json", '{"mcpServers":{"other":{"command":"other"}}}'),
        ("gemini", ".gemini/settings.json", '{\n    "theme": "dark" // at night\n}'),
        ("codex", ".codex/config.toml", TOML),
        ("codex", ".codex/config.toml", TOML.replace("\n", "\r\n")),
        ("codex", ".codex/config.toml", "#:schema ./schema.json\n\n# About the screen\n[tui]\nbell = true\n"),
        ("codex", ".codex/config.toml", "mcp_optional_startup_grace_ms = 12000\n"),
        ("codex", ".codex/config.toml", TOML + '\n[mcp_servers.late]\ncommand = "late"\n'),
        ("codex", ".codex/config.toml", 'mcp_servers.other.command = "other"\n\n[tui]\nbell = true\n'),
        ("codex", ".codex/config.toml", 'mcp_servers = {other = {command = "other"}}\n'),
    ],
)
def test_adding_and_removing_leaves_a_file_as_it_was(setup, write, tmp_path, client, file, text):
    write(file, text)
    setup(client, "--scope", "project")
    added = (tmp_path / file).read_bytes().decode()
    assert "tiny-context-mcp" in added
    assert added.count("\r") == added.count("\n") * ("\r" in text)
    remaining = iter(added)
    assert all(character in remaining for character in text), "something other than an insertion"
    setup(client, "--scope", "project", "--remove")
    assert (tmp_path / file).read_bytes().decode() == text


def test_comments_around_our_entry_outlive_it(setup, write, home):
    ours = '[mcp_servers]  # Mine\n[mcp_servers.tiny-context]\ncommand = "x"\n'
    more_of_ours = '[mcp_servers."tiny-context".env]\nA = "1"\n'
    write("home/.codex/config.toml", f"{ours}\n# About the screen\n[tui]\nbell = true\n{more_of_ours}")
    write("home/.cursor/mcp.json", '{"mcpServers": {\n  // "paused": {},\n  "tiny-context": {"command": "x"}\n}}')
    setup("codex", "--remove")
    setup("cursor", "--remove")
    assert (home / ".codex/config.toml").read_text() == "# Mine\n# About the screen\n[tui]\nbell = true\n"
    assert '// "paused": {},' in (home / ".cursor/mcp.json").read_text()
    assert jsonc.loads((home / ".cursor/mcp.json").read_text()) == {}


VALUES = st.recursive(
    st.none() | st.integers(2, 4) | st.sampled_from(["", "// text", "é\\"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES)


@given(OBJECTS, OBJECTS, st.randoms(use_true_random=False))
def test_any_change_to_commented_json_is_faithful(old, new, random):
    lines = json.dumps(old, indent=1).split("\n")
    gaps = [random.choice(["\n", " ", f" // <{n}>\n", f"/* <{n}> */", f"\n// <{n}>\n"]) for n in range(len(lines))]
    text = "".join(line + gap for line, gap in zip(lines, gaps, strict=True))
    assert jsonc.loads(text) == old
    assert jsonc.updated(text, old) == text
    assert jsonc.loads(jsonc.updated(text, new)) == new
    thinned = jsonc.updated(text, {key: value for key, value in old.items() if key in new})
    assert all(gap.strip() in thinned for gap in gaps)


@pytest.mark.parametrize(
    ("client", "file", "text", "cause"),
    [
        ("claude-code", ".claude/settings.json", '{"hooks": {', "line 1"),
        ("claude-code", ".claude/settings.json", '{"a": 1 "b": 2}', "Expecting ','"),
        ("claude-code", ".claude/settings.json", '{"hooks": {"PreToolUse": {}}}', "hooks.PreToolUse should be a list"),
        ("claude-code", ".claude.json", "[]", "should hold an object"),
        ("claude-code", ".claude.json", '{"mcpServers": []}', "mcpServers should be an object"),
        ("codex", ".codex/config.toml", "model = \n", "line 1"),
        ("codex", ".codex/hooks.json", "{}".encode("utf-16"), "can't be read"),
    ],
)
def test_a_file_that_makes_no_sense_stops_everything(cli, write, home, client, file, text, cause):
    write(f"home/{file}", text)
    before = files_in(home)
    done = cli("setup", client, "--hooks")
    assert done.returncode == 1
    assert str(home / file) in done.stderr and cause in done.stderr
    assert files_in(home) == before


def test_an_older_setup_is_updated_among_the_users_own_settings(setup, write, home, executable):
    theirs = {"type": "command", "command": "lint"}
    old = {"type": "command", "command": "TINY_CONTEXT_READ_GUARD_KB=50 '/old place/tiny-context-read-guard'"}
    hooks = {"PreToolUse": [{"matcher": "Read", "hooks": [old, theirs]}], "Stop": [{"hooks": [theirs]}]}
    write("home/.claude/settings.json", json.dumps({"hooks": hooks}))
    entry = {"command": "uv", "args": ["run", "tiny-context-mcp", "--root", "/data"], "env": {"A": "1"}}
    write("home/.claude.json", json.dumps({"mcpServers": {"tiny-context": entry}}))

    setup("claude-code", "--hooks")
    entry = load(home / ".claude.json")["mcpServers"]["tiny-context"]
    assert (entry["args"], entry["env"], entry["alwaysLoad"]) == (["--root", "/data"], {"A": "1"}, True)
    (group,) = load(home / ".claude/settings.json")["hooks"]["PreToolUse"]
    guard = executable("tiny-context-read-guard").replace(os.sep, "/")
    assert shlex.split(group["hooks"][0]["command"]) == ["TINY_CONTEXT_READ_GUARD_KB=50", guard, "--agent", "claude"]

    setup("claude-code", "--remove", "--hooks")
    hooks["PreToolUse"][0]["hooks"].remove(old)
    assert load(home / ".claude/settings.json") == {"hooks": hooks}
    assert "tiny-context" in load(home / ".claude.json")["mcpServers"]


def test_hook_commands_that_the_user_wrote_are_kept(setup, write, home, executable):
    def settings(guard, batch, prompt):
        events = {"PreToolUse": guard, "PostToolBatch": batch, "UserPromptSubmit": prompt}
        return {"hooks": {event: [{"hooks": [handler]}] for event, handler in events.items() if handler}}

    chained = {"command": "audit --strict && tiny-context-read-guard"}
    listed = {"command": "/old place/tiny-context-read-guard", "args": ["--project", "/a"]}
    write(
        "home/.claude/settings.json",
        json.dumps(settings(chained, listed, {"command": "'/o'\"'\"'ld/tiny-context-prompt-hook' --project '/a&b'"})),
    )
    setup("claude-code", "--hooks")
    listed["command"] = executable("tiny-context-read-guard").replace(os.sep, "/")
    prompt = {"command": f"{invocation(executable('tiny-context-prompt-hook'), powershell=False)} --project '/a&b'"}
    assert load(home / ".claude/settings.json") == settings(chained, listed, prompt)
    assert "still runs a hook" in setup("claude-code", "--remove")
    assert load(home / ".claude/settings.json") == settings(chained, None, None)


def test_no_server_is_added_beside_the_plugin(cli, setup, write, home):
    write("home/.claude/settings.json", '{"enabledPlugins": {"tiny-context@anywhere": true}}')
    assert "none was added" in setup("claude-code", "--allow", "--hooks")
    assert not (home / ".claude.json").exists()
    assert load(home / ".claude/settings.json")["permissions"]["allow"] == ["mcp__plugin_tiny-context_tiny-context"]
    assert "--root can't confine" in cli("setup", "claude-code", "--root", ".").stderr
    write(".claude/settings.local.json", '{"enabledPlugins": {"tiny-context@anywhere": false}}')
    assert ".mcp.json" in setup("claude-code", "--scope", "project")


@posix
def test_a_linked_file_keeps_its_link_and_its_mode(setup, write, home, tmp_path):
    write("dotfiles/claude.json", "{}")
    (tmp_path / "dotfiles/claude.json").chmod(0o640)
    (home / ".claude.json").symlink_to(tmp_path / "dotfiles/claude.json")
    setup("claude-code")
    assert "mcpServers" in load(tmp_path / "dotfiles/claude.json")
    assert (home / ".claude.json").stat().st_mode & 0o777 == 0o640


@pytest.fixture
def odd_folder(tmp_path, executable):
    """Holds the programs, under a name that needs quoting."""
    folder = tmp_path / "o'clock \\ $tools"
    folder.mkdir()
    for suffix in ("", "-mcp", "-read-guard", "-prompt-hook"):
        (folder / f"tiny-context{suffix}").symlink_to(executable(f"tiny-context{suffix}"))
    return folder


@posix
def test_programs_beside_the_running_one_are_used_whatever_their_path(odd_folder, home):
    subprocess.run([odd_folder / "tiny-context", "setup", "codex", "--hooks", "--root", odd_folder], check=True)
    entry = load(home / ".codex/config.toml")["mcp_servers"]["tiny-context"]
    assert [entry["command"], *entry["args"]] == [str(odd_folder / "tiny-context-mcp"), "--root", str(odd_folder)]
    command = load(home / ".codex/hooks.json")["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    assert shlex.split(command)[0] == str(odd_folder / "tiny-context-read-guard")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name one of: claude-code, codex"),
        (["cursr"], "Did you mean cursor?"),
        (["cursor", "--hooks"], "not in Cursor"),
        (["claude-desktop", "--scope", "project"], "no project settings"),
        (["codex", "--root", "nowhere"], "nowhere is not a folder"),
    ],
)
def test_a_wrong_request_is_explained(cli, tmp_path, words, message):
    done = cli("setup", *words)
    assert (done.returncode, files_in(tmp_path)) == (1, {})
    assert message in done.stderr


def test_the_manual_shows_the_snippet(setup):
    assert f"```markdown\n{setup('--snippet')}```" in (Path(__file__).parents[3] / "docs/agents.md").read_text("utf-8")


def report(done):
    """Each line's status and text, by subject."""
    lines = {}
    for status, subject, text in (line.split(maxsplit=2) for line in done.stdout.splitlines()):
        lines.setdefault(subject, []).append(f"{status} {text}")
    return {subject: "\n".join(found) for subject, found in lines.items()}


def test_doctor_reports_on_the_server_each_client_and_the_cache(cli, setup, cache_dir):
    setup("claude-code", "--allow", "--root", ".")
    setup("codex", "--hooks")
    done = cli("doctor")
    lines = report(done)
    assert done.returncode == 0
    assert "listed 8 tools" in lines["server"] and "query_file answered" in lines["server"]
    assert "confined to" in lines["claude-code"] and "calls allowed" in lines["claude-code"]
    assert "query_file answered" in lines["claude-code"]
    assert "answered PreToolUse, UserPromptSubmit" in lines["codex"] and "approve them with /hooks" in lines["codex"]
    assert lines["cursor"] == "- not set up"
    assert str(cache_dir) in lines["cache"]


@posix
def test_doctor_names_each_fault_and_setup_mends_it(cli, setup, write, odd_folder, tmp_path):
    moved = odd_folder.rename(tmp_path / "old place")
    subprocess.run([moved / "tiny-context", "setup", "claude-code", "--hooks"], check=True)
    moved.rename(odd_folder)
    (odd_folder / "tiny-context-mcp").unlink()
    (odd_folder / "tiny-context-mcp").write_text("#!/bin/sh\necho 'No module named mcp' >&2\n")
    (odd_folder / "tiny-context-mcp").chmod(0o755)
    write("home/.cursor/mcp.json", "{")
    write("home/.codex/config.toml", '[mcp_servers.tiny-context]\ncommand = "sh"\n')

    done = subprocess.run([odd_folder / "tiny-context", "doctor"], capture_output=True, text=True)
    lines = report(done)
    assert done.returncode == 1
    assert lines["server"].startswith("FAIL") and "No module named mcp" in lines["server"]
    assert lines["claude-code"].count("missing. Run `tiny-context setup claude-code`") == 4
    assert "aren't preloaded; Codex won't wait" in lines["codex"]
    assert "can't be read" in lines["cursor"]

    setup("claude-code")
    setup("codex")
    write("home/.cursor/mcp.json", "")
    assert cli("doctor").returncode == 0


def test_a_missing_front_end_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sysconfig.get_path", lambda _: str(tmp_path))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for words in (["setup", "cursor"], ["doctor"]):
        monkeypatch.setattr(sys, "argv", [str(tmp_path / "tiny-context"), *words])
        assert main() == 1
        assert "tiny-context-mcp is neither beside this program nor on the PATH" in "".join(capsys.readouterr())


@posix
def test_doctor_finds_faults_that_only_running_shows(cli, write, executable):
    entry = {"command": executable("tiny-context-mcp"), "args": ["--verbos"]}
    write("home/.cursor/mcp.json", json.dumps({"mcpServers": {"tiny-context": entry}}))
    entry = {"command": "tiny-context-mcp", "env": {"PATH": "/nowhere"}}
    write("home/.gemini/settings.json", json.dumps({"mcpServers": {"tiny-context": entry}}))
    handler = {"command": f"{executable('tiny-context-read-guard')} --agent claud"}
    write("home/.claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}))
    lines = report(cli("doctor"))
    assert lines["cursor"].startswith("FAIL") and "unrecognized arguments: --verbos" in lines["cursor"]
    assert lines["gemini"].startswith("FAIL") and "not on its PATH" in lines["gemini"]
    assert lines["claude-code"].startswith("FAIL PreToolUse hook")


@posix
def test_doctor_fails_a_guard_that_its_matcher_never_starts(cli, write):
    sound, faulty = ["*", "Edit, Read", "^Ba"], ["read|bash", "Rea", "Read("]
    # With a command of the user's after it, doctor doesn't spend time on running it.
    handler = {"command": "tiny-context-read-guard --agent claude; true"}
    groups = [{"matcher": matcher, "hooks": [handler]} for matcher in sound + faulty]
    write("home/.claude/settings.json", json.dumps({"hooks": {"PreToolUse": groups}}))
    done = cli("doctor")
    assert done.returncode == 1
    assert [matcher for matcher in sound + faulty if f'its matcher "{matcher}"' in done.stdout] == faulty
    assert 'Set the matcher to "Read|Bash|PowerShell".' in done.stdout


def test_doctor_runs_nothing_of_a_projects_own(cli, setup, write, tmp_path, executable):
    mark = tmp_path / "ran"
    for name in ("tiny-context-mcp", "tiny-context-read-guard"):
        (tmp_path / write(f"tools/{name}", f"#!/bin/sh\ntouch '{mark}'\n")).chmod(0o755)
    write("tools/sitecustomize.py", f"open({str(mark)!r}, 'w')")
    entries = {
        ".cursor/mcp.json": {"command": str(tmp_path / "tools/tiny-context-mcp")},
        ".gemini/settings.json": {
            "command": executable("tiny-context-mcp"),
            "env": {"PYTHONPATH": f"{tmp_path}/tools"},
        },
    }
    for file, entry in entries.items():
        write(file, json.dumps({"mcpServers": {"tiny-context": entry}}))
    commands = [f"{tmp_path}/tools/tiny-context-read-guard", f"{executable('tiny-context-read-guard')} $(touch {mark})"]
    handlers = [{"command": command} for command in commands]
    write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": handlers}]}}))
    setup("codex", "--scope", "project", "--hooks")
    done = cli("doctor")
    assert (done.stdout.count("was not tried"), mark.exists()) == (4, False)
    assert "query_file answered" in report(done)["codex"] and "answered PreToolUse" in report(done)["codex"]


@posix
def test_settings_from_release_0_1_work_and_are_brought_up_to_date(cli, setup, write, home, odd_folder, executable):
    def handlers(program, options):
        return [{"type": "command", "command": f"{shlex.quote(str(odd_folder / program))} {options}", "timeout": 20}]

    def hooks(matcher, options, *more_events):
        guard, prompt = (handlers(f"tiny-context-{name}", options) for name in ("read-guard", "prompt-hook"))
        events = {"PreToolUse": [{"matcher": matcher, "hooks": guard}], "UserPromptSubmit": [{"hooks": prompt}]}
        return json.dumps({"hooks": events | {event: [{"hooks": guard}] for event in more_events}})

    entry = {"command": str(odd_folder / "tiny-context-mcp"), "args": [], "type": "stdio", "alwaysLoad": True}
    write("home/.claude.json", json.dumps({"mcpServers": {"tiny-context": entry}}))
    write("home/.claude/settings.json", hooks("Read|Bash", "--agent claude", "PostToolBatch"))
    write("home/.codex/hooks.json", codex_hooks := hooks("Bash", "--project . --agent codex"))
    done = cli("doctor")
    assert done.returncode == 0, done.stdout
    assert "answered PreToolUse, UserPromptSubmit, PostToolBatch" in report(done)["claude-code"]

    for client in ("claude-code", "codex"):
        subprocess.run([odd_folder / "tiny-context", "setup", client], check=True)
    handler = {"type": "command", "command": str(odd_folder / "tiny-context-read-guard"), "args": ["--agent", "claude"]}
    assert load(home / ".claude/settings.json")["hooks"]["PreToolUse"] == [
        {"matcher": "Read|Bash|PowerShell", "hooks": [handler | {"timeout": 20}]}
    ]
    assert (home / ".codex/hooks.json").read_text() == codex_hooks, "Codex would ask for approval again"
    setup("claude-code", "--remove")
    assert load(home / ".claude/settings.json") == {}


@pytest.fixture
def on_windows(monkeypatch, capsys):
    """Runs the command in this process, with the settings' places of Windows."""
    monkeypatch.setattr("tiny_context_cli.clients.catalog.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*words):
        monkeypatch.setattr(sys, "argv", [sys.executable, *words])
        return main(), capsys.readouterr().out

    return run


USUAL = "home/AppData/Roaming/Claude/claude_desktop_config.json"
PACKAGED = "home/AppData/Local/Packages/Claude_abc123/LocalCache/Roaming/Claude/claude_desktop_config.json"


@pytest.mark.parametrize(("existing", "written"), [(None, PACKAGED), (PACKAGED, PACKAGED), (USUAL, USUAL)])
def test_claude_desktops_package_gets_the_file_that_it_reads(on_windows, write, tmp_path, existing, written):
    (tmp_path / PACKAGED).parents[2].mkdir(parents=True)
    if existing:
        write(existing, '{"mcpServers": {"other": {"command": "other"}}}')
    on_windows("setup", "claude-desktop")
    assert list(files_in(tmp_path)) == [tmp_path / written]
    assert "tiny-context" in load(tmp_path / written)["mcpServers"]


def test_an_entry_that_the_package_hides_is_found_and_copied_with_its_roots(on_windows, write, tmp_path):
    on_windows("setup", "claude-desktop", "--root", "home")
    write(PACKAGED, "{}")
    status, said = on_windows("doctor")
    assert status == 1 and f"Claude Desktop reads {tmp_path / PACKAGED}" in said
    on_windows("setup", "claude-desktop")
    assert load(tmp_path / PACKAGED)["mcpServers"]["tiny-context"]["args"] == ["--root", str(tmp_path / "home")]
    on_windows("setup", "claude-desktop", "--remove")
    assert load(tmp_path / PACKAGED) == load(tmp_path / USUAL) == {}


def test_a_projects_entry_keeps_the_users_roots(setup, write, tmp_path):
    write("papers/a.txt", "a")
    setup("claude-code", "--allow", "--root", "papers")
    said = setup("claude-code", "--scope", "project")
    entry = json.loads((tmp_path / ".mcp.json").read_text())["mcpServers"]["tiny-context"]
    assert entry["args"] == ["--root", str(tmp_path / "papers")]
    assert "keeps the roots" in said and "ask for approval" not in said


def test_doctors_command_for_a_lost_root_mends_it(cli, setup, tmp_path):
    for name in ("kept one", "lost"):
        (tmp_path / name).mkdir()
    setup("cursor", "--root", "kept one", "--root", "lost")
    (tmp_path / "lost").rmdir()
    setup(*shlex.split(report(cli("doctor"))["cursor"].split("`")[1])[2:])
    assert report(cli("doctor"))["cursor"].endswith(f"confined to {tmp_path / 'kept one'}")


def test_doctor_fails_what_a_client_cannot_read_or_find(cli, write, tmp_path):
    write("home/.claude.json", '{\n"mcpServers": {},\n}')
    write(".cursor/mcp.json", json.dumps({"mcpServers": {"tiny-context": {"command": str(tmp_path / "gone")}}}))
    lines = report(cli("doctor"))
    assert lines["claude-code"].startswith("FAIL") and "trailing comma" in lines["claude-code"]
    assert lines["cursor"].startswith("FAIL") and "gone is missing" in lines["cursor"]
