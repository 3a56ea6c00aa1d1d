"""Installing a model. This is the only module of the product that uses the network."""

import hashlib
import os
import shutil
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from tiny_context.model.context import report_progress
from tiny_context.model.errors import ToolError
from tiny_context.semantic.catalogue import File, Model, Network
from tiny_context.semantic.store import HOW_TO_ADD, folder_of, has_extra, unfinished_folder_of

_HUB = "https://huggingface.co"
_TIMEOUT_SECONDS = 120
_PIECE_BYTES = 1 << 18


def install(model: Model, source: Path | None) -> None:
    """From the hub, or from a folder that holds the same files at any depth."""
    if not has_extra():
        raise ToolError(HOW_TO_ADD)
    if source and not source.is_dir():
        raise ToolError(f"{source} is not a folder. Give one that holds the model's files.")
    from tiny_context.semantic.graph import convert

    work = unfinished_folder_of(model)
    (converted := work / "converted").mkdir(parents=True, exist_ok=True)
    for role, network in model.networks.items():
        config, tokenizer, weights = (
            _find(network, file, source) if source else _fetch(network, file, work / f"{role}-{file.name}")
            for file in network.files
        )
        report_progress(0, None, f"Converting {network.repository}")
        convert(weights, config, converted / f"{role}.onnx")
        shutil.copyfile(tokenizer, converted / f"{role}.json")
    shutil.rmtree(folder_of(model), ignore_errors=True)
    converted.rename(folder_of(model))
    shutil.rmtree(work)


def _is_genuine(path: Path, file: File) -> bool:
    if not path.is_file() or path.stat().st_size != file.size:
        return False
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256


def _find(network: Network, file: File, source: Path) -> Path:
    for path in sorted(source.rglob(file.name)):
        if _is_genuine(path, file):
            return path
    raise ToolError(
        f"{source} has no {file.name} with the SHA-256 {file.sha256}. "
        f"It needs that of {network.repository} at revision {network.revision}: {_address(network, file)}"
    )


def _address(network: Network, file: File) -> str:
    hub = os.environ.get("HF_ENDPOINT", _HUB).rstrip("/")
    return f"{hub}/{network.repository}/resolve/{network.revision}/{file.name}"


def _fetch(network: Network, file: File, path: Path) -> Path:
    """The hub's own client starts a file again after an interruption. This goes on from where it stopped."""
    path.touch()
    try:
        if path.stat().st_size < file.size:
            _download(network, file, path)
    except (OSError, HTTPException) as error:
        cause = f"HTTP {error.code}" if isinstance(error, HTTPError) else getattr(error, "reason", error)
        raise ToolError(
            f"Can't fetch {_address(network, file)}: {cause}. Run the command again to go on from there, "
            "or install from a folder with --from."
        ) from error
    if not _is_genuine(path, file):
        path.unlink()
        raise ToolError(f"{_address(network, file)} does not have the expected SHA-256, so it was discarded.")
    return path


def _download(network: Network, file: File, path: Path) -> None:
    start = path.stat().st_size
    request = Request(_address(network, file), headers={"Range": f"bytes={start}-"} if start else {})
    with (
        urlopen(request, timeout=_TIMEOUT_SECONDS) as response,
        path.open("ab" if response.status == 206 else "wb") as kept,
    ):
        while kept.tell() <= file.size and (piece := response.read1(_PIECE_BYTES)):
            kept.write(piece)
            report_progress(kept.tell(), file.size, f"Fetching {network.repository} {file.name}")
        if kept.tell() < file.size:
            raise ConnectionError("the transfer stopped early")
