"""Other people's programs, installed apart from ours on first use. None stands for one that can't be had."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tiny_context_bench.clients import executable


class Peer(NamedTuple):
    name: str
    version: str
    extras: str = ""
    brings_model_runtime: bool = False
    """Such a runtime may fetch a model or send telemetry, so it never runs with the network on."""
    bounds: tuple[str, ...] = ()
    """That it needs but doesn't declare."""

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


TOKENIZER = Peer("mistral-common", "1.13.1")
DRAIN3 = Peer("drain3", "0.9.11")
ODFPY = Peer("odfpy", "1.4.1")
STRIPRTF = Peer("striprtf", "0.0.35")
BM25S = Peer("bm25s", "0.3.17", "[stem]")
SEMBLE = Peer("semble", "0.7.0", brings_model_runtime=True, bounds=("tokenizers<1",))
MARKITDOWN = Peer("markitdown", "0.1.10", "[docx,pdf,xlsx]", brings_model_runtime=True)
KREUZBERG = Peer("kreuzberg", "4.10.4", brings_model_runtime=True)


def _succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, stdout=subprocess.DEVNULL).returncode == 0
    except OSError:
        return False


@cache
def offline_prefix() -> list[str]:
    prefix = ["unshare", "--map-root-user", "--net"]
    return prefix if _succeeds(*prefix, "true") else []


@cache
def python_with(peer: Peer, folder: Path, *, install: bool) -> list[str] | None:
    """The command of a Python that has this peer."""
    if peer.brings_model_runtime and not offline_prefix():
        return None
    home = folder / f"{peer.name}-{peer.version}"
    python, finished, uv = home / "bin/python", home / "installed", executable("uv")
    if not (finished.exists() and python.exists()):
        wanted = [f"{peer.name}{peer.extras}=={peer.version}", *peer.bounds]
        if not (
            install
            and _succeeds(uv, "venv", "--quiet", "--clear", "--no-project", "--python", sys.executable, home)
            # tox's constraints are ours, not the peer's.
            and _succeeds("env", "-u", "UV_CONSTRAINT", uv, "pip", "install", "--quiet", "-p", python, *wanted)
        ):
            return None
        finished.touch()
    return [*offline_prefix(), str(python)]


@cache
def ripgrep(folder: Path, *, install: bool) -> str | None:
    home = folder / "ripgrep"
    if install and not (shutil.which("rg") or home.exists()):
        _succeeds("micromamba", "create", "--quiet", "--yes", "--prefix", home, "--channel", "conda-forge", "ripgrep")
    return shutil.which("rg") or shutil.which("rg", path=home / "bin")


def tesseract_data(folder: Path, *, install: bool) -> Path | None:
    """PyMuPDF holds Tesseract itself, but no languages."""
    home = folder / "tesseract"
    if install and not home.exists():
        _succeeds("micromamba", "create", "--quiet", "--yes", "--prefix", home, "--channel", "conda-forge", "tesseract")
    return home / "share/tessdata" if home.exists() else None
