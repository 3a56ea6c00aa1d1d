"""A user's SQL: one read-only statement, and the names that it mentions.

The locked connection is what keeps a query from doing harm. These checks refuse early, in plain words, and close
what the lock leaves open: DuckDB lets SQL write the journal files of an attached database.
"""

import re
from itertools import pairwise
from typing import NamedTuple

import duckdb

from tiny_context.model.errors import ToolError

_OTHER_STATEMENTS = re.compile(
    "alter|analyze|attach|begin|call|checkpoint|comment|commit|copy|create|deallocate|delete|detach|drop|execute|explain"
    "|export|force|import|insert|install|load|merge|pragma|prepare|reset|rollback|set|truncate|update|use|vacuum"
)
_READS_FILES = re.compile(r"read_\w+|parquet_\w+|sniff_csv|\w+_scan(?:_dumb)?")
_REACHES_OUT = re.compile(
    r"query|json_execute_serialized_sql|(?:en|dis)able_\w+|\w*checkpoint|\w+_external_resource\w*|\w+_grammar_extension"
    r"|python_map_function|write_log|truncate_duckdb_logs|getenv|pragma_(?!table_info|version)\w+"
    r"|duckdb_(?!columns|tables|views|functions|types|keywords|settings)\w+|.*\\.*"
)
_READ_ONLY = "Only one read-only query is allowed"


class Token(NamedTuple):
    written: str
    """Without its quotes."""
    quote: str

    @property
    def text(self) -> str:
        return self.written.lower()


def tokens_of(sql: str) -> list[Token]:
    encoded = sql.encode()
    found = duckdb.tokenize(sql)
    tokens = []
    for (start, kind), (end, _) in pairwise([*found, (len(encoded), None)]):
        text = encoded[start:end].decode(errors="replace").strip()
        if kind != duckdb.token_type.comment:
            quoted = re.fullmatch(r"""(?si)(?:[eu]&?)?(["'])(.*)\1""", text)
            tokens.append(Token(quoted[2].replace(quoted[1] * 2, quoted[1]), quoted[1]) if quoted else Token(text, ""))
    return tokens


def checked_query(connection: duckdb.DuckDBPyConnection, sql: str) -> None:
    """Raises ToolError for what is not one query, and duckdb.Error for what doesn't parse."""
    tokens = tokens_of(sql)
    words = [token.text if not token.quote else "" for token in tokens]
    if words and _OTHER_STATEMENTS.fullmatch(words[0]):
        raise ToolError(f"{_READ_ONLY}, so {words[0].upper()} is refused. Use SELECT; to save a result, give out.")
    statements = connection.extract_statements(sql)
    if len(statements) != 1:
        raise ToolError(
            f"{_READ_ONLY}, and this has {len(statements)} statements. Send one; WITH joins steps into one."
        )
    kind = statements[0].type
    # A PIVOT that finds its own columns is several statements inside DuckDB.
    is_pivot = kind == duckdb.StatementType.MULTI and {"pivot", "pivot_wider"} & set(words)
    writes = any(
        (before, word) in (("insert", "into"), ("insert", "or"), ("delete", "from"), ("merge", "into"))
        or (word == "to" and before != "similar" and "copy" in words[:at])
        for at, (before, word) in enumerate(pairwise(words))
        if word in ("into", "or", "from", "to")
    ) or any(word == "copy" and after.startswith("(") for word, after in pairwise(words))
    if writes or not (kind == duckdb.StatementType.SELECT or is_pivot):
        raise ToolError(f"{_READ_ONLY}, and this one would write. Use SELECT; to save a result, give out.")
    for token, after in pairwise(tokens):
        if after.text.startswith("(") and not after.quote:
            if _READS_FILES.fullmatch(token.text):
                raise ToolError(
                    f"{token.text}() is not allowed: SQL can't open files. Name the file in path or tables."
                )
            if _REACHES_OUT.fullmatch(token.text):
                raise ToolError(
                    f"{_READ_ONLY}, over the tables given, so {token.text[:60]}() is refused. Query t directly."
                )


def without_ending(sql: str) -> str:
    """Without its final semicolons and comments, so that more can follow."""
    encoded = sql.encode()
    for start, kind in reversed(duckdb.tokenize(sql)):
        if kind != duckdb.token_type.comment and not encoded[start:].startswith(b";"):
            break
        encoded = encoded[:start]
    return encoded.decode().strip()


def table_words(sql: str) -> set[str]:
    """In lower case, the names that stand where a table can."""
    tokens = tokens_of(sql)
    leads = {"from", "join", "table", "describe", "desc", "summarize", "show", "pivot", "unpivot", "pivot_wider"}
    names, in_from = set(), [False]
    word = ""
    for before, token in pairwise(tokens):
        earlier, word = word, "" if before.quote else before.text
        if word == "(":
            in_from.append(in_from[-1] and earlier not in ("on", "using"))
        elif word == ")" and len(in_from) > 1:
            in_from.pop()
        elif word in ("from", "select", "where", "group", "order"):
            in_from[-1] = word == "from"
        if word in leads or (in_from[-1] and word in (",", "(")) or (word == "." and "main" in names):
            names.add(token.text)
    return names
