"""Whether a database is sound."""

from tiny_context.engines.validate.findings import Findings
from tiny_context.model.errors import PastLimit, UnreadableFile
from tiny_context.model.values import Problem
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source
from tiny_context.views.tables import stored_tables


def check_database(source: Source, findings: Findings) -> str:
    """Returns its number of tables, in words."""
    assert source.format.database
    findings.checked += ["integrity", "constraints", "foreign keys"]
    try:
        for problem in source.format.database.problems(source):
            findings.add(problem)
    except UnreadableFile as error:
        if isinstance(error, PastLimit):
            raise
        findings.add(Problem(error.reason.removesuffix(".")))
        return ""
    return count(sum(not (table.is_internal or table.is_view) for table in stored_tables(source)), "table")
