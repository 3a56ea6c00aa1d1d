"""Keeping an agent from the user's settings and from the answers, and ending it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import tiny_context_fixtures

ANSWER_SOURCES = (Path(__file__).parent, Path(tiny_context_fixtures.__file__).parent)
_USEFUL_PROGRAMS = ("python3", "pdftotext", "pandoc", "unzip", "jq", "rg", "sqlite3", "duckdb")
_NETWORK_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS")
_COVER_THEN_RUN = """
while [ "$1" != -- ]; do
    if [ -d "$1" ]; then mount -t tmpfs -o ro none "$1"; else mount --bind /dev/null "$1"; fi || exit
    shift
done
shift
exec "$@"
"""


def agent_path() -> str:
    """The user's PATH without our virtual environment, which would hand the baseline our programs and libraries."""
    ours = Path(sys.executable).parent if sys.prefix != sys.base_prefix else None
    return os.pathsep.join(folder for folder in os.get_exec_path() if Path(folder) != ours)


def shell_programs() -> list[str]:
    """How well the baseline can do depends on these."""
    return [name for name in _USEFUL_PROGRAMS if shutil.which(name, path=agent_path())]


def bare_environment(home: Path, passed: Iterable[str] = ()) -> dict[str, str]:
    names = ("LANG", *_NETWORK_VARIABLES, *map(str.lower, _NETWORK_VARIABLES), *passed)
    return {name: os.environ[name] for name in names if name in os.environ} | {"HOME": str(home), "PATH": agent_path()}


def hiding(paths: Iterable[Path], command: Sequence[str]) -> list[str]:
    """The command in a Linux mount namespace where these files and folders are empty.

    The inner namespace gives the user their own id back, and locks the mounts.
    """
    if sys.platform == "win32":
        raise NotImplementedError("The evals need Linux or macOS.")
    innermost_first = sorted({str(path.resolve()) for path in paths}, reverse=True)
    as_user = ["unshare", f"--map-user={os.getuid()}", f"--map-group={os.getgid()}"]
    as_root = ["unshare", "--map-root-user", "--mount"]
    return [*as_root, "sh", "-c", _COVER_THEN_RUN, "sh", *innermost_first, "--", *as_user, *command]


def can_hide_folders() -> bool:
    if not shutil.which("unshare"):
        return False
    with TemporaryDirectory() as folder:
        return subprocess.run(hiding([Path(folder)], ["true"]), capture_output=True).returncode == 0


def end(process: subprocess.Popen[bytes]) -> None:
    """Kill a process that leads its own group, and those of its descendants that have left the group."""
    if sys.platform == "win32":
        raise NotImplementedError("The evals need Linux or macOS.")
    descendants = []
    if process.returncode is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, 9)
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    process.wait()
