"""What front ends build on. With `tiny_context` itself, this is the whole public API.

- The declarations (`all_tools`, `tool_named`) give each tool's schema and command line.
- `FORMATS` says, by name, what each format is and offers.
- A `CallContext` carries what the front end knows, and words the follow-ups in replies.
- A `Runner` holds the limits on time and memory. The functions below run in the caller's process, or under those
  limits through `Runner.run(function, ...)`, whose context they then inherit.
- `install_model`, `model_statuses` and `remove_model` manage the models that `query_file` ranks with.
- `view_document`, `links_in` and `resolve_link` serve an editor; `kind_of`, `is_secret` and `masked` a hook.

    with Runner() as runner:
        reply = runner.call("file_map", {"path": "report.pdf"}, context=CallContext(roots=(Path.cwd(),)))
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tiny_context.cache import CacheStatus, cache_status, clear_cache
from tiny_context.formats import FORMATS, FormatInfo
from tiny_context.inputs.secrets import is_secret
from tiny_context.model.context import CallContext, calling
from tiny_context.model.errors import FollowUp
from tiny_context.model.view import DocumentView, Link, LinkTarget, Symbol
from tiny_context.reply.masking import masked
from tiny_context.runner import Runner
from tiny_context.semantic.store import ModelStatus, model_named, model_statuses, remove_model
from tiny_context.sources.writing import spooled
from tiny_context.tools import all_tools, tool_named
from tiny_context.tools.declaration import Tool, as_tool_error
from tiny_context.tools.parameters import AnyPath, Parameter

__all__ = [
    "FORMATS",
    "CacheStatus",
    "CallContext",
    "DocumentView",
    "FollowUp",
    "FormatInfo",
    "Link",
    "LinkTarget",
    "ModelStatus",
    "Parameter",
    "Runner",
    "Symbol",
    "Tool",
    "all_tools",
    "cache_status",
    "clear_cache",
    "files_in",
    "install_model",
    "is_secret",
    "kind_of",
    "links_in",
    "masked",
    "model_statuses",
    "remove_model",
    "resolve_link",
    "spooled",
    "tool_named",
    "view_document",
]


@contextmanager
def _as_call(context: CallContext | None) -> Iterator[None]:
    with calling(context):
        try:
            yield
        except Exception as cause:
            raise as_tool_error(cause) from cause


def install_model(name: str, source: AnyPath | None = None, *, context: CallContext | None = None) -> None:
    """Fetch a search model, or take its files from a folder. Nothing else here uses the network."""
    from tiny_context.semantic.installing import install

    with calling(context):
        install(model_named(name), Path(source) if source else None)


def kind_of(path: AnyPath, *, context: CallContext | None = None) -> str:
    """The name of a file's format, by its content: a key of `FORMATS`. Raises ToolError if it can't be read."""
    from tiny_context.inputs.paths import open_source

    with _as_call(context):
        return open_source(os.fspath(path)).format.name


def files_in(path: AnyPath, *, context: CallContext | None = None) -> dict[str, str | None]:
    """The files that the tools would walk in a folder or glob, each with the kind that its name suggests, if any."""
    from tiny_context.inputs.selection import select

    with _as_call(context):
        sources = select([os.fspath(path)], allow_empty=True).sources
        return {source.name: source.claimed_format.name if source.claimed_format else None for source in sources}


def view_document(path: AnyPath, *, context: CallContext | None = None) -> DocumentView:
    """A file as text, with its outline and its locators mapped to lines."""
    from tiny_context.engines.outline.editor_view import view_of
    from tiny_context.inputs.paths import open_source

    with _as_call(context):
        return view_of(open_source(os.fspath(path)))


def links_in(path: AnyPath, *, context: CallContext | None = None) -> list[Link]:
    """The links of a Markdown or HTML file, remote ones included, and none from code blocks."""
    from tiny_context.engines.validate import links
    from tiny_context.inputs.paths import open_source

    with _as_call(context):
        found = links.links_in(open_source(os.fspath(path)))
        return [Link(each.target, each.line, each.column, each.end_column) for each in found]


def resolve_link(path: AnyPath, target: str, *, context: CallContext | None = None) -> LinkTarget | None:
    """Where a link in a file points, such as `notes.md#setup` or `report.pdf#page=3`. None if it is remote.

    Raises ToolError for a broken link, naming the nearest file or anchor.
    """
    from tiny_context.engines.validate import links
    from tiny_context.inputs.paths import open_source

    with _as_call(context):
        found = links.resolve_link(open_source(os.fspath(path)), target)
        return LinkTarget(found.path, found.locator.to_data() if found.locator else None) if found else None
