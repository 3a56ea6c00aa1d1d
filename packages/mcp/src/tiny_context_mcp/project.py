"""Where relative paths start. Desktop clients start a server in the home folder or their own, so that is no guide."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from pydantic import BaseModel, ValidationError

_PATIENCE_SECONDS = 5
_QUESTION = "roots"


class _Root(BaseModel):
    uri: str
    """The SDK's own type refuses the plain paths that Cursor sends."""


class _Roots(BaseModel):
    roots: list[_Root]


class Project:
    def __init__(self, allowed: tuple[Path, ...]) -> None:
        self._allowed = allowed
        self._started_in = _folders(["."])
        self._assumed = _named_by_variables() or [each for each in self._started_in if _may_be_project(each)]

    def question_for(
        self, request: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        """Since 2026-07-28 a server can't send requests. It asks in a result, and the client repeats the call."""
        if _has_roots(request) and not request.session.can_send_request and call.request_state != _QUESTION:
            question = {_QUESTION: types.ListRootsRequest()}
            return types.InputRequiredResult(input_requests=dict(question), request_state=_QUESTION)
        return None

    async def folders(self, request: ServerRequestContext[Any], call: types.CallToolRequestParams) -> tuple[Path, ...]:
        """Each folder that a relative path may start from. The client is asked every time, so changes are followed."""
        if open_folders := _folders(map(path_of, await self._client_roots(request, call))):
            self._assumed = []  # Once the client closes these, it has none.
        folders = open_folders or self._assumed
        if self._allowed:
            folders = [each for each in folders if self._overlaps_allowed(each)] or [self._allowed[0]]
        # A client that has several starts the server in the main one, if there is a main one.
        return tuple([each for each in folders if each in self._started_in] or folders)

    def _overlaps_allowed(self, folder: Path) -> bool:
        return any(folder.is_relative_to(each) or each.is_relative_to(folder) for each in self._allowed)

    async def _client_roots(self, request: ServerRequestContext[Any], call: types.CallToolRequestParams) -> list[str]:
        if isinstance(answer := (call.input_responses or {}).get(_QUESTION), types.ListRootsResult):
            return [str(root.uri) for root in answer.roots]
        if not (_has_roots(request) and request.session.can_send_request):
            return []
        try:
            listed = await request.session.send_request(types.ListRootsRequest(), _Roots, _PATIENCE_SECONDS)
        except (MCPError, TimeoutError, ValidationError):
            return []
        return [root.uri for root in listed.roots]


def _has_roots(request: ServerRequestContext[Any]) -> bool:
    capabilities = request.session.client_capabilities
    return capabilities is not None and capabilities.roots is not None


def path_of(uri: str) -> str:
    from urllib.request import url2pathname

    if not uri.startswith("file:"):
        return uri if os.path.isabs(uri) else ""
    address = urlsplit(uri)
    share = "" if address.netloc in ("", "localhost") else f"//{address.netloc}"
    # VS Code escapes the colon after a drive letter.
    return url2pathname(share + re.sub(r"(?i)^(/[a-z])%3A", r"\1:", address.path))


def _named_by_variables() -> list[Path]:
    """Claude Code's project, or Cursor's list of folders."""
    listed = os.environ.get("WORKSPACE_FOLDER_PATHS", "")
    cursor = _folders([listed]) or _folders(filter(os.path.isabs, re.split(f"[,{os.pathsep}]", listed)))
    # With no folder open, Cursor may name the home folder.
    return _folders([os.environ.get("CLAUDE_PROJECT_DIR", "")]) or list(filter(_may_be_project, cursor))


def _may_be_project(folder: Path) -> bool:
    system = _folders(os.environ.get(name, "") for name in ("SYSTEMROOT", "PROGRAMFILES"))
    return not Path.home().resolve().is_relative_to(folder) and not any(map(folder.is_relative_to, system))


def _folders(paths: Iterable[str]) -> list[Path]:
    return list(dict.fromkeys(Path(path).resolve() for path in paths if os.path.isdir(path)))
