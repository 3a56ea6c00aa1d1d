"""From the README's install command to a scanned contract that Claude Code searches."""

import os
import re
import subprocess

import pymupdf
import pytest

from tiny_context_fixtures.clients import MessagesModel, ToolCall, run_isolated
from tiny_context_fixtures.scans import scan

pytestmark = pytest.mark.clients

SEARCH = ToolCall("query_file", {"path": "signed.pdf", "query": "What is the notice period?"}, "tiny-context")


def test_the_command_in_the_reply_adds_ocr_to_a_fresh_install(clone, tmp_path, home, project, claude):
    def install(command):
        places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
        subprocess.run(["sh", "-c", command], cwd=clone, env=os.environ | places, check=True)

    def search():
        model = MessagesModel([SEARCH])
        claude("-p", "Hello.", "--permission-mode", "dontAsk", model=model)
        return model.requests[-1].results[0]

    with pymupdf.open(project / "contract.pdf") as contract:
        clause = next(page.number for page in contract if page.search_for("75 days"))
        contract.select([clause - 1, clause])
        (project / "signed.pdf").write_bytes(scan(contract, degrees=1))

    install(re.search(r"(?m)^python3 .* tool install .*", (clone / "README.md").read_text("utf-8"))[0])
    setup = run_isolated([tmp_path / "bin/tiny-context", "setup", "claude-code", "--allow"], cwd=project, home=home)
    assert setup.returncode == 0, setup.stderr
    without = search()
    assert "75 days" not in without
    install(re.search(r'python3 .*\[ocr]"', without)[0])
    assert re.search(r"(?s)\[pages 2.*OCR.*notice period of 75 days", search())
