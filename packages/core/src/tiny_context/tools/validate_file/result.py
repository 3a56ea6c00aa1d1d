"""What validate_file is asked, and what its engine finds."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, NamedTuple

from tiny_context.engines.validate.files import Checked, check_file
from tiny_context.inputs.selection import Selection, names_archive, select
from tiny_context.model.errors import ToolError
from tiny_context.reply.phrases import listing

if TYPE_CHECKING:
    from tiny_context.engines.validate.schema import Schema


class Result(NamedTuple):
    path: str
    schema_path: str | None
    schema: "Schema | None"
    selection: Selection
    files: dict[str, Checked]


def check(given: str, schema_path: str | None) -> Result:
    selection, rules = select([given], enter_archives=names_archive(given)), None
    if schema_path is not None:
        from tiny_context.engines.validate.schema import Schema

        rules = Schema(schema_path)
    with rules.in_use() if rules else nullcontext():
        results = selection.each(lambda source: check_file(source, rules, in_batch=selection.is_batch), "Checking")
        files = {source.name: checked for source, checked in results}
    if not files:
        reasons = [f"{each['path']}: {each['reason']}" for each in selection.skipped]
        raise ToolError(f"No file in {given} could be checked.\n" + listing(reasons, 8, "\n"))
    return Result(given, schema_path, rules, selection, files)
