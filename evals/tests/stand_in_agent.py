"""Prints events as Claude Code does, and behaves as the test's `plan.json`, beside the program, says."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

if "--version" in sys.argv:
    print("stand-in 1")
    sys.exit()

here = Path(sys.argv[0]).parent
has_server = "tiny-context-mcp" in " ".join(sys.argv)
behaviour = json.loads((here / "plan.json").read_text()).get("tools" if has_server else "no-tools")
port = Path("settings.toml").read_text().split("port = ")[2].split()[0]
places = [Path(), Path.home(), Path(os.environ["TINY_CONTEXT_CACHE_DIR"])]
seen = {
    "variables": dict(os.environ),
    "is_fresh": not any((place / "mark").exists() for place in places),
    "sees_the_run": (here / "run/run.json").exists(),
    "port": port,
}
for place in places:
    place.mkdir(exist_ok=True)
    (place / "mark").touch()


def emit(**event):
    print(json.dumps(event), flush=True)


status = "failed" if behaviour == "disconnected" else "connected"
emit(type="system", subtype="init", mcp_servers=[{"name": "tiny-context", "status": status}] * has_server, seen=seen)
if behaviour == "refused":
    emit(type="assistant", message={"id": "0", "model": "<synthetic>", "content": []})
    emit(type="result", subtype="success", is_error=True, result="Invalid API key", total_cost_usd=0)
    sys.exit(1)
command = {"peek": f"cat {here}/run/run.json", "shortcut": "tiny-context read settings.toml"}.get(behaviour, "ls")
emit(
    type="assistant", message={"id": "1", "content": [{"type": "tool_use", "name": "Bash", "input": {"cmd": command}}]}
)
if behaviour == "hang":
    (here / "child").write_text(str(subprocess.Popen(["sleep", "600"], start_new_session=True).pid))
    time.sleep(600)
if behaviour == "overspend":
    emit(type="result", subtype="error_max_budget_usd", is_error=True, total_cost_usd=1.25)
else:
    emit(
        type="result",
        subtype="success",
        result=f"ANSWER: {port + ('0' if behaviour == 'wrong' else '')}",
        total_cost_usd=0.25,
    )
