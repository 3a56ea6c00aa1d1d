"""What a hook may show. Hooks run outside the agent's own checks, so they repeat them, erring toward silence."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from tiny_context.host import is_secret
from tiny_context_hooks.protocol import Event

_MANAGED_SETTINGS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}


class Permissions:
    """Raises if a settings file can't be read, since its rules would then be unknown."""

    def __init__(self, event: Event) -> None:
        self._cwd = Path(event.cwd)
        self._project = Path(event.project())
        self._rules = [(file, pattern) for file in self._settings_files() for pattern in _read_rules(file)]

    def may_show(self, path: str, *, named_by_user: bool = False) -> bool:
        written, real = Path(os.path.abspath(path)), Path(os.path.realpath(path))
        # Naming a link in the project is not naming what it points at.
        named_outside = named_by_user and not any(map(_folded(written).is_relative_to, _spellings(self._project)))
        if is_secret(path) or not (named_outside or real.is_relative_to(self._project.resolve())):
            return False
        return not any(self._matches(file, pattern, each) for file, pattern in self._rules for each in {written, real})

    def _settings_files(self) -> Iterator[Path]:
        managed = Path(_MANAGED_SETTINGS.get(sys.platform, "/etc/claude-code"))
        yield managed / "managed-settings.json"
        yield from managed.glob("managed-settings.d/*.json")
        folders = {Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")}
        folders |= {folder / ".claude" for folder in (self._project, self._cwd, *self._cwd.parents)}
        yield from (folder / name for folder in folders for name in ("settings.json", "settings.local.json"))

    def _matches(self, settings: Path, pattern: str, path: Path) -> bool:
        """Rules are gitignore patterns from the root (`//`), home (`~/`), the settings' owner (`/`) or the project."""
        from pathspec import GitIgnoreSpec

        if pattern.startswith("//"):
            bases, pattern = [Path(path.anchor)], re.sub(r"^/[a-z](?=/)" if os.name == "nt" else "^$", "", pattern[1:])
        elif pattern.startswith("~/"):
            bases, pattern = [Path.home()], pattern[1:]
        elif pattern.startswith("/"):
            # People also write this form when they mean an absolute path.
            bases = [settings.parent, settings.parent.parent, self._project, Path(path.anchor)]
        else:
            up = re.match(r"(?:\.\.?/)*", pattern)
            steps = up[0] if up else ""
            bases = [Path(os.path.normpath(folder / steps)) for folder in (self._cwd, self._project)]
            pattern = pattern.removeprefix(steps) or "**"
            if not steps:
                bases, pattern = [Path(path.anchor)], f"**/{pattern}"
        # A rule may also be a plain name that a .gitignore would misread, such as `#1.md` or `g[1].csv`.
        literal = re.sub(r"[\[\]#!]", r"\\\g<0>", pattern)
        spec = GitIgnoreSpec.from_lines([normalize("NFC", each).lower() for each in (pattern, literal)])
        path = _folded(path)
        inside = [each for base in bases for each in _spellings(base) if path.is_relative_to(each)]
        return any(spec.match_file(path.relative_to(base).as_posix()) for base in inside)


def _spellings(folder: Path) -> set[Path]:
    return {_folded(folder), _folded(folder.resolve())}


def _folded(path: Path) -> Path:
    """macOS opens a file by any case and any spelling of its accents, so a rule must hold for them all."""
    return Path(normalize("NFC", str(path)).lower())


def _read_rules(settings: Path) -> list[str]:
    """The patterns of the Read rules that refuse, or that ask first."""
    if not settings.is_file():
        return []
    permissions = json.loads(settings.read_text("utf-8-sig").strip() or "{}").get("permissions", {})
    rules = [*permissions.get("deny", []), *permissions.get("ask", [])]
    matches = [re.fullmatch(r"(?:Read|\*)(?:\((.*)\))?", rule.strip()) for rule in rules]
    return [(match[1] or "").strip() or "**" for match in matches if match]
