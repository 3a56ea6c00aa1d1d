"""Resolving a path against the working directory, within the folders that the call may use."""

import os

from tiny_context.model.context import active_call
from tiny_context.model.errors import ToolError, UnreadableFile
from tiny_context.reply.phrases import listing


def absolute(given: str) -> str:
    if not given.strip() or "\x00" in given:
        raise ToolError(f"The path {given!r:.80} names no file. Give a path: absolute, relative or from ~.")
    path, context = os.path.expanduser(given), active_call().context
    if context.project is None:
        return os.path.join(context.cwd or os.getcwd(), path)
    if len(context.project) == 1:
        return os.path.join(context.project[0], path)
    if os.path.isabs(path):
        return path
    folders = listing([str(folder) for folder in context.project])
    cause = f"several folders are open ({folders})" if folders else "the client has named no project folder"
    raise ToolError(f"The path {given!r:.80} is relative, and {cause}. Give an absolute path, or one from ~.")


def is_within_roots(real_path: str) -> bool:
    roots = [os.path.normcase(os.path.realpath(root)) for root in active_call().context.roots]
    path = os.path.normcase(real_path)
    return not roots or any(path == root or path.startswith(os.path.join(root, "")) for root in roots)


def confined(given: str) -> str:
    """The real path, which need not exist. Refused if it lies outside the roots."""
    real_path = os.path.realpath(absolute(given))
    if not is_within_roots(real_path):
        roots = listing([str(root) for root in active_call().context.roots])
        raise UnreadableFile(given, f"this is outside the allowed folders (--root): {roots}. Use a path inside them.")
    return real_path
