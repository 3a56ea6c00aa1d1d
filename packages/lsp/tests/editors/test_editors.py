"""The server and its clients in real Neovim and VS Code, offline and with an empty home. Run `tox -e editors`."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tiny_context.host import view_document
from tiny_context_fixtures.documents import write_contract

pytestmark = pytest.mark.editors

HERE = Path(__file__).parent
PACKAGE = HERE.parents[1]
TOOLS = PACKAGE.parents[1] / ".editors"


@pytest.fixture
def offline(tmp_path, project):
    """Runs a command in the project, with only loopback for a network."""
    assert (TOOLS / "npm/.installed").exists(), f"Run {HERE / 'install.py'} first."
    (home := tmp_path / "home").mkdir()
    (project / ".git").mkdir()  # Or Neovim would take any repository above for the workspace.
    write_contract(tmp_path / "longer.pdf", pages=5)
    lines = view_document(project / "handbook.docx").text.split("\n")
    folders = [TOOLS / "conda/bin", TOOLS / "npm/node_modules/.bin", os.path.dirname(sys.executable)]
    folders += [os.path.dirname(shutil.which(name)) for name in ("chromium", "ip", "unshare", "sh")]
    environment = {
        "HOME": str(home),
        "EXTENSIONS_GALLERY": "{}",
        "npm_config_update_notifier": "false",
        "LANG": "C.UTF-8",
        "PATH": os.pathsep.join(map(str, folders)),
        "NODE_PATH": str(TOOLS / "npm/node_modules"),
        "LONGER_PDF": str(tmp_path / "longer.pdf"),
        "FERRY_LINE": str(next(number for number, line in enumerate(lines, 1) if "overnight ferry" in line)),
        "THIRD_PAGE_LINE": str(view_document(tmp_path / "longer.pdf").text.split("\n").index("[page 3]") + 2),
    }
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() != 0 else [])]

    def run(*command, cwd=project):
        with open(tmp_path / "output.txt", "w+") as output:
            process = subprocess.Popen(
                [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command],
                cwd=cwd,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            with suppress(subprocess.TimeoutExpired):
                process.wait(900)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            output.seek(0)
            printed = output.read()
        assert process.wait() == 0, printed
        return printed

    return run


def neovim(offline, setup, script, *files):
    plugin = f"lua vim.opt.runtimepath:append({json.dumps(str(PACKAGE / 'nvim'))})"
    # As from init.lua, the plugin is set up before those that are bundled have loaded.
    startup = ["--cmd", plugin, "--cmd", f"lua require('tiny-context').setup({setup})"]
    run = f"lua local ok, why = pcall(function() {script} end); print(ok and 'passed' or why); vim.cmd('qall!')"
    return offline("nvim", "--headless", "--clean", "-n", *startup, "-c", run, *files)


def test_neovim(offline):
    printed = neovim(offline, "", f"dofile({json.dumps(str(HERE / 'in_neovim.lua'))})")
    assert printed.rstrip().endswith("passed"), printed


def test_neovim_opens_a_document_named_on_its_command_line(offline):
    assert "Welcome" in neovim(offline, "", "print(vim.fn.getline(1))", "handbook.docx").splitlines()


def test_neovim_says_how_to_install_a_missing_server(offline):
    printed = neovim(offline, "{ cmd = { 'absent-lsp' } }", "vim.cmd.edit('contract.pdf'); print(vim.fn.getline(1))")
    assert '[tiny-context] absent-lsp was not found. To install it, run "python3' in printed


def test_vs_code(offline, tmp_path, executable):
    """To renew the manual's picture: EDITORS_SCREENSHOT=$PWD/docs/images/vscode.png tox -e editors"""
    source = shutil.copytree(PACKAGE / "vscode", tmp_path / "extension", ignore=shutil.ignore_patterns("node_modules"))
    (source / "node_modules").symlink_to(TOOLS / "npm/node_modules")
    offline("npm", "run", "package", cwd=source)
    # Where uv installs it. VS Code takes its PATH from a login shell, not from us.
    (programs := tmp_path / "home/.local/bin").mkdir(parents=True)
    (programs / "tiny-context-lsp").symlink_to(executable("tiny-context-lsp"))
    screenshot = os.environ.get("EDITORS_SCREENSHOT", str(tmp_path / "vscode.png"))
    printed = offline("node", HERE / "in_vscode.js", source / "tiny-context.vsix", shutil.which("chromium"), screenshot)
    assert "passed" in printed.splitlines(), printed
