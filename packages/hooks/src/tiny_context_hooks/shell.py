"""Recognising a shell command that does nothing but print whole files."""

import os
import re

_PRINTERS = {"cat", "bat", "batcat", "less", "more", "nl", "tac", "type", "get-content", "gc"}
_HARMLESS_OPTIONS = {"--", "--number", "--plain", "--paging=never", "-raw", "-path", "-literalpath"}
_HARMLESS_LETTERS = set("AabEenNpsTtuv")
_SHELLS = {"bash", "sh", "zsh"}
_PLAIN_WORDS = r"""(?:'[^']*'|"(?:[^"$`\\]|\\.)*"|\\.|[^|&;<>`$*?\n'"\\])*+"""
"""Quoted or escaped, as in `'Q&A.md'`, the shell's signs are only part of a name."""
_CHANGE_OF_FOLDER = r"""\s*cd +('[^']*'|"[^"$`\\]*"|[\w./~@+][\w./@+-]*) *(?:&&|;)"""


def files_printed_by(command: object) -> list[str]:
    """Empty for pipelines, redirections, expansions, ranges and anything else that isn't plainly understood."""
    if isinstance(command, str) and (moved := re.match(_CHANGE_OF_FOLDER, command)):
        folder = moved[1].strip("'\"")
        return [os.path.join(folder, os.path.expanduser(path)) for path in files_printed_by(command[moved.end() :])]
    if isinstance(command, str):
        first, *_ = (command := command.strip()).split(maxsplit=1) or [""]
        if _program(first) not in _PRINTERS | _SHELLS or not re.fullmatch(_PLAIN_WORDS, command):
            return []
        import shlex

        command = shlex.split(command.replace("\\", "/") if os.name == "nt" else command)
    if not isinstance(command, list) or not command:
        return []
    program, *words = command
    if _program(program) in _SHELLS:
        return files_printed_by(words[1]) if len(words) == 2 and words[0] in ("-c", "-lc") else []
    # To a pager, +100 is where to start.
    options = [word for word in words if word.startswith(("-", "+"))]
    understood = _program(program) in _PRINTERS and all(map(_is_harmless, options))
    return [word for word in words if word not in options] if understood else []


def _is_harmless(option: str) -> bool:
    return option.lower() in _HARMLESS_OPTIONS or set(option.removeprefix("-") or "?") <= _HARMLESS_LETTERS


def _program(word: str) -> str:
    return os.path.basename(word).lower()
