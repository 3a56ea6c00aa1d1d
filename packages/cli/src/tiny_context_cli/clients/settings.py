"""One settings file: read as plain data, and written back with only the differences."""

import json
import os
import shutil
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

from tiny_context import ToolError
from tiny_context_cli.clients import jsonc, toml

_BOM = "\ufeff"
Container = TypeVar("Container", dict[str, Any], list[Any])


class Settings:
    """Change `data`, then `save`. A file that doesn't exist has no data."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._syntax = toml if path.suffix == ".toml" else jsonc
        try:
            self.text = path.read_bytes().decode() if path.exists() else ""
            self._original = self._syntax.loads(self.text.removeprefix(_BOM))
        except (OSError, ValueError, RecursionError) as error:
            raise self._fault(f"it can't be read ({getattr(error, 'strerror', None) or error})") from None
        if not isinstance(self._original, dict):
            raise self._fault("it should hold an object")
        self.data: dict[str, Any] = deepcopy(self._original)

    def get(self, *keys: str, empty: Container) -> Container:
        """A shallow copy of the object or array at these keys, or `empty` if there is none."""
        found: Any = self.data
        for depth, key in enumerate(keys, 1):
            if (found := found.get(key)) is None:
                return empty
            if not isinstance(found, expected := type(empty) if depth == len(keys) else dict):
                raise self._fault(f"{'.'.join(keys[:depth])} should be {'an object' if expected is dict else 'a list'}")
        return type(empty)(found)

    def put(self, *keys: str, value: dict[str, Any] | list[Any]) -> None:
        """Store the value. An empty one removes the key instead, and the objects that this leaves empty."""
        *parents, key = keys
        parent = self.get(*parents, empty={}) if parents else self.data
        if value:
            parent[key] = value
        elif parent.get(key):
            del parent[key]
        else:
            return
        if parents:
            self.put(*parents, value=parent)

    def changes(self) -> list[str]:
        return list(_differences([], self._original, self.data))

    def new_text(self) -> str:
        """Raises rather than return a text that says anything but `data`."""
        text = self.text.removeprefix(_BOM)
        is_crlf = 0 < text.count("\n") == text.count("\r\n")
        try:
            text = self._syntax.updated(text.replace("\r\n", "\n") if is_crlf else text, self.data)
            is_faithful = self._syntax.loads(text) == self.data
        except ValueError:
            is_faithful = False
        if not is_faithful:
            changes = "".join(f"\n  {change}" for change in self.changes())
            raise ToolError(f"{self.path} is laid out in a way that setup can't keep. Make these changes:{changes}")
        return (_BOM if self.text.startswith(_BOM) else "") + (text.replace("\n", "\r\n") if is_crlf else text)

    def check_writable(self) -> None:
        target = self.path.resolve()
        folder = next(each for each in target.parents if each.exists())
        if not folder.is_dir() or not all(os.access(each, os.W_OK) for each in (folder, target) if each.exists()):
            raise ToolError(f"{self.path} can't be written, so nothing was changed. --dry-run shows what it needs.")

    def save(self) -> None:
        """All at once, since a running client may read it. A link stays a link, and permissions stay as they are."""
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            draft.touch(0o600, exist_ok=False)
            draft.write_bytes(self.new_text().encode())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def _fault(self, reason: str) -> ToolError:
        return ToolError(f"{self.path}: {reason}. It was left alone; mend it and try again.")


def _differences(keys: list[str], old: Any, new: Any) -> Iterator[str]:
    """One line a change. What is removed is not shown, since a user may have put a secret in it."""
    place, either = ".".join(keys), new if old is None else old
    # A server's entry comes and goes as a whole, and its arguments change as one.
    is_whole = (len(keys) > 1 and isinstance(either, dict) and not (old and new)) or place.endswith(".args")
    if old == new:
        return
    if isinstance(either, dict) and not is_whole:
        old, new = old or {}, new or {}
        for key in old | new:
            yield from _differences([*keys, key], old.get(key), new.get(key))
    elif isinstance(either, list) and not is_whole:
        old, new = old or [], new or []
        if removed := sum(each not in new for each in old):
            yield f"remove {removed} from {place}"
        yield from (f"add to {place}: {json.dumps(each, ensure_ascii=False)}" for each in new if each not in old)
    elif new is None:
        yield f"remove {place}"
    else:
        yield f"set {place} = {json.dumps(new, ensure_ascii=False)}"
