"""Recognising a shell command that does nothing but print whole files."""

import os
import re

_PRINTERS = {"cat", "bat", "batcat", "less", "more", "nl", "tac"}
_HARMLESS_OPTIONS = {"--", "--number", "--plain", "--paging=never"}
_HARMLESS_LETTERS = set("AabEenNpsTtuv")
_SHELLS = {"bash", "sh", "zsh"}
_LONGEST_COMMAND = 30_000
"""shlex takes seconds over a much longer word."""
_PLAIN_WORDS = r"""(?:'[^']*'|"(?:[^"$`\\]|\\.)*"|\\.|[^|&;<>`$*?\n'"\\])*+"""
"""Quoted or escaped, as in `'Q&A.md'`, the shell's signs are only part of a name."""
_CHANGE_OF_FOLDER = r"""\s*cd +('[^']*'|"[^"$`\\]*"|[\w./~@+][\w./@+-]*) *(?:&&|;)"""
_POWERSHELL_PRINTERS = {"get-content", "gc", "cat", "type"}
_POWERSHELL_WORD = r"""'(?:[^'‘’]|'')*'|"[^"$`“”]*"|[^\s|&;<>`$*?'"‘’“”(){},@#]+"""


def files_printed_by(command: object) -> list[str]:
    """Empty for pipelines, redirections, expansions, ranges and anything else that isn't plainly understood."""
    if isinstance(command, str) and (moved := re.match(_CHANGE_OF_FOLDER, command)):
        folder = moved[1].strip("'\"")
        return [os.path.join(folder, os.path.expanduser(path)) for path in files_printed_by(command[moved.end() :])]
    if isinstance(command, str):
        first, *_ = (command := command.strip()).split(maxsplit=1) or [""]
        is_printer = _program(first) in _PRINTERS | _SHELLS
        if not is_printer or len(command) > _LONGEST_COMMAND or not re.fullmatch(_PLAIN_WORDS, command):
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


def files_printed_by_powershell(command: str) -> list[str]:
    """There a backslash separates folders, a quote is doubled to escape it, and commas make a list."""
    if not re.fullmatch(rf"(?>{_POWERSHELL_WORD})(?:[ \t,]+(?>{_POWERSHELL_WORD}))*", command := command.strip()):
        return []
    program, *words = re.findall(_POWERSHELL_WORD, command)
    if program.lower() not in _POWERSHELL_PRINTERS:
        return []
    files, rest = [], iter(words)
    for word in rest:
        if word.lower() == "-encoding":
            next(rest, None)
        elif word.startswith("'"):
            files.append(word[1:-1].replace("''", "'"))
        elif not word.startswith("-"):
            files.append(word.strip('"'))
        elif word.lower() not in ("-raw", "-path", "-literalpath"):
            return []
    return [file.replace("\\", "/") for file in files]


def _is_harmless(option: str) -> bool:
    return option.lower() in _HARMLESS_OPTIONS or set(option.removeprefix("-") or "?") <= _HARMLESS_LETTERS


def _program(word: str) -> str:
    return os.path.basename(word).lower()
