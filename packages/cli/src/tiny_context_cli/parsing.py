"""argparse, with this program's errors: the nearest option, and exit status 1."""

import argparse
import os
from collections.abc import Iterable
from typing import NoReturn

from tiny_context import ToolError


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str, usage: str | None = None) -> None:
        # No abbreviations: a later release's new option would change what one means.
        super().__init__(f"tiny-context {command}", usage, description, formatter_class=_formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        if unknown := message.partition("unrecognized arguments: ")[2].split():
            message += "." + suggestion(unknown[0].partition("=")[0], self._option_string_actions)
        raise ToolError(f"{self.prog}: {message}\n{self.format_usage()}See {self.prog} --help.")


def _formatter(prog: str) -> argparse.HelpFormatter:
    """One is made for every option, and left to itself imports shutil and its compressors to find the width."""
    try:
        columns = os.get_terminal_size().columns
    except OSError:  # Asking first would not do: to Windows, NUL is a terminal.
        columns = 0
    return argparse.HelpFormatter(prog, width=(columns or 80) - 2)


def suggestion(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    return "".join(f" Did you mean {match}?" for match in get_close_matches(word, list(choices), 1))
