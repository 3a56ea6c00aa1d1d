"""Definitions in a language that we have no grammar for: a line that looks like one, and what is indented below it."""

import re

from tiny_context.model.document import Document, Heading
from tiny_context.reply.phrases import one_line

_MODIFIERS = (
    "(?:(?:export|default|pub|public|private|protected|static|async|abstract|final|sealed|base|local|global|"
    "extern|inline|override|mutable|recursive|pure|elemental|partial|shared) )*+"
)
_TYPES = (
    "class|struct|interface|trait|enum|mixin|extension|module|package|namespace|contract|library|message|service|"
    "model|input|union|entity|architecture|program|type|@interface|@implementation|@protocol"
)
_FUNCTIONS = (
    "function!?|func|fn|fun|def|cp?def|sub|proc|procedure|subroutine|macro|method|filter|task|rpc|modifier|@mixin"
)
_NAME = r"([\w$][\w$.:!?*<>/-]*+)"
_ANYWHERE = {
    "class": rf"(?i:{_MODIFIERS}(?:{_TYPES})) +{_NAME}(?!;)",
    "function": rf"(?i:{_MODIFIERS}(?:{_FUNCTIONS}))(?: +(?:(?:\[.*\]|\w+) *= *(?=\w+\())?|\()(?!\w+ *=[^>]){_NAME}"
    rf"|\((?:def[a-z-]*|ns) +(?:\^\S+ +)?\(?([^\s()]+)"
    r"|([\w.]+) *(?:<-|=) *function\b"
    r"|[-+] ?\([^)]*\) ?(\w+)"
    r"|(?!(?:if|for|while|switch|catch|return|else|new|await|throw|case|final|var|const)\b)"
    r"(?:[\w<>?,\[\]*@]++ )+\*?([\w.]+)(?:<[^()]*>)?\([^;]*(?:\{|=>.*|[(,])$",
}
_BY_LANGUAGE = {
    "Make": {"target": r"(?<![\t ])([\w%$][^\s:=#]*)(?: [^:=#]*)?::?(?!=)"},
    "Dockerfile": {"stage": r"(?i)FROM +(?:--\S+ +)*(?:\S+ +AS +)?(\S+)"},
    "CSS": {"rule": r"([^\s{}/][^{};]*?) *\{"},
    "Erlang": {"function": r"(?<![\t ])([a-z]\w*)\(.*->", "class": r"-(?:record|type) ?\(?(\w+)"},
    "OCaml or F#": {
        "function": r"(?<![\t ]{3})(?:let|and|val|member) +(?:rec |inline |private )*([\w.']+)",
        "class": r"(?:module(?: type)?|type|exception) +(?:'\w+ )?(\w+)",
    },
}
_CLOSER = re.compile(r"[)\]}]|(?i:end)(?:\b|function|sub|module|macro)")
_OPENER = re.compile(r"\{|begin\b")
_LONGEST_LINE = 300


def definitions_by_keyword(document: Document, language: str) -> list[Heading]:
    patterns = {kind: re.compile(each) for kind, each in _BY_LANGUAGE.get(language, _ANYWHERE).items()}
    lines, headings = document.text.split("\n"), list[Heading]()
    indents = [len(line) - len(line.lstrip()) for line in lines]
    enclosing: list[Heading] = []
    for index, line in enumerate(lines):
        matches = ((kind, pattern.match(line, indents[index])) for kind, pattern in patterns.items())
        kind, match = (
            next((each for each in matches if each[1]), ("", None)) if len(line) < _LONGEST_LINE else ("", None)
        )
        if not match:
            continue
        start = document.block_span(index).start
        enclosing = [each for each in enclosing if each.end > start and kind != "stage"]
        if enclosing and enclosing[-1].kind == "function" and kind == "function" and not line.rstrip().endswith("{"):
            continue
        end = len(document.text) if kind == "stage" else document.block_span(_last_line(lines, indents, index)).end
        if kind == "stage" and headings:
            headings[-1] = headings[-1]._replace(end=start)
        name = match[match.lastindex or 0].rstrip(":")
        headings.append(Heading(one_line(line.rstrip(" {"), 200), len(enclosing) + 1, start, end, name, kind))
        enclosing.append(headings[-1])
    return headings


def _last_line(lines: list[str], indents: list[int], first: int) -> int:
    last = first
    for index in range(first + 1, len(lines)):
        line = lines[index].strip()
        if line and indents[index] <= indents[first]:
            is_own = indents[index] == indents[first] and (
                _CLOSER.match(line) or (last == first and _OPENER.match(line))
            )
            if not is_own:
                break
            if not line.endswith(("{", "begin")):
                return index
        last = index if line else last
    return last
