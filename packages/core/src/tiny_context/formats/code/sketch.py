"""Where a source file seems to define names, judged from the starts of its lines at a tenth of the cost of parsing."""

import re
from functools import cache

from tiny_context.formats.code import language_of
from tiny_context.formats.code.reader import read_document
from tiny_context.model.outline import Named, Sketch
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text

_NAME = r"([\w$]++)"
_MODIFIERS = (
    r"(?:(?:export|default|declare|pub(?:\([\w ]+\))?|public|private|protected|internal|fileprivate|open|static|async"
    r"|abstract|final|sealed|partial|readonly|override|unsafe|extern(?: \"C\")?|inline|suspend|operator|implicit|data"
    r"|case(?= class| object)|enum(?= class)|const(?= fn| enum| unsafe)|class(?= func)|mutating|typedef"
    r"|@(?!interface)\w+) ++)*+"
)
_NO_STATEMENT = r"(?!(?:if|for|foreach|while|switch|catch|return|else|new|await|throw|case|using|do|yield|assert)\b)"
_TYPE = r"(?:class|struct|union|interface|@interface|trait|enum|record|object|protocol|extension|type|typealias)"
_BY_KEYWORD = rf"{_MODIFIERS}(?:{_TYPE}|function\*?|func|fun|fn|def|macro_rules!) ++(?:<[^>\n]*+> )?&?{_NAME}"
_AFTER_TYPE = rf"{_NO_STATEMENT}(?:[\w@<?][\w<>?,\[\]*&:.]*+ ++[*&]*+(?!\())++(?:\w++::)*+~?{_NAME}(?:<[\w, ]++>)? ?\("
_IN_CAPITALS = r"(?:[\w<>\[\]*&:.#]++ ++)*?([A-Z][A-Z\d_]++)(?: ?:[^=\n]*+|\[\w*\])?(?: *+=(?!=)|[,;(])"
_JAVASCRIPT = (
    [
        _BY_KEYWORD,
        r"""(?:describe|it|test)\(['"`]([^'"`\n]++)""",
        rf"{_MODIFIERS}(?:const |let |var |[gs]et |\*)?(?:[\w$]++\.)*+{_NO_STATEMENT}{_NAME}"
        r"(?:(?:: [^=\n]++|\?| )?[=:] ?(?:async )?(?:function\b|[\w$]++ =>|[<(](?:.*=>|\n))"
        r"|\??(?:<.*>)?\((?:[^()\n]*+\)(?::| \{)|\n[ \t]*+[\w$]++\??:))",
    ],
    [rf"(?<=\n)(?:export )?(?:declare )?(?:const|let|var) {_NAME}"],
)
_WITH_TYPES = [_BY_KEYWORD, _AFTER_TYPE], [_IN_CAPITALS]
_C = (
    [
        rf"(?:template ?<.*> )?{_MODIFIERS}{_TYPE} (?:[A-Z_]++ (?=\w))?{_NAME}(?! ?[\w*;,)])",
        _AFTER_TYPE,
        rf"(?<=\n)(?:\w++::)*+{_NO_STATEMENT}{_NAME} ?\(",
        rf"# *+define\s{_NAME}\(",
        rf"using {_NAME} =",
    ],
    [rf"# *+define\s{_NAME}", rf"(?<=\n)(?:\}} |typedef .*\b){_NAME};", rf"(?<=\n)(?:[\w<>:]++ [*&]*+)++{_NAME}.*="],
)
_SHAPES = {
    "Python": ([rf"(?:async )?(?:def|class) {_NAME}"], [r"(?:(?<=\n)|(?=[A-Z]))(\w++)(?:: [^=\n]++| )?=(?!=)"]),
    "JavaScript": _JAVASCRIPT,
    "TypeScript": _JAVASCRIPT,
    "Go": (
        [
            rf"(?<=\n)(?:func|type) (?:\([^)\n]*+\) )?{_NAME}",
            r"(?<=\n\t)(\w++)(?: struct \{| interface \{|\([^()\n]*+\) [\w(*\[])",
        ],
        [rf"(?<=\n)(?:const|var) {_NAME}", r"(?<=\n\t)(\w++)(?: ++[\w.]++)? ++= "],
    ),
    "Rust": ([_BY_KEYWORD, r"(?:impl\b(?:<.*?> )? ?(?:.* for )?|(?:pub )?mod (?=\w++ \{))(\w++)"], [_IN_CAPITALS]),
    "Ruby": ([r"(?:def|class|module) (?:\w++(?:\.|::))*+(\w++[?!=]?)"], [r"([A-Z]\w*+) ++= "]),
    **dict.fromkeys(["Java", "C#"], _WITH_TYPES),
    **dict.fromkeys(["C", "C++"], _C),
    "PHP": ([_BY_KEYWORD], [rf"{_MODIFIERS}const {_NAME}"]),
    **dict.fromkeys(
        ["Kotlin", "Swift", "Scala"],
        ([_BY_KEYWORD], [rf"{_MODIFIERS}(?:const )?(?:val|let) ([A-Z]\w*+)"]),
    ),
}
"""How a line starts that opens a definition, and one that names a constant. Each shape has one group, the name."""
_INTRODUCTION = ("#", "//", "/*", "*", "@", "[", "template")
_LONGEST_LINE = 400


@cache
def _pattern(language: str) -> tuple[re.Pattern[str], int]:
    """With the number of the last group that names a definition."""
    definitions, constants = _SHAPES[language]
    line = rf"\n[ \t]*+(?=[\w$#@*}}].{{,{_LONGEST_LINE}}}+\n)"
    return re.compile(f"{line}(?:{'|'.join([*definitions, *constants])})"), len(definitions)


def sketch(source: Source) -> Sketch:
    if (language := language_of(source)) not in _SHAPES:
        document = read_document(source)
        found = [(each, True) for each in document.headings] + [(each, False) for each in document.constants]
        names = [Named(each.name_offset(document.text), each.name, each.start, opens) for each, opens in found]
        return Sketch(document.text, sorted(names))
    text, (pattern, last_definition) = read_text(source), _pattern(language)
    names = []
    for match in pattern.finditer(f"\n{text}\n"):
        group, line = match.lastindex or 0, match.start()
        opens = group <= last_definition
        names.append(Named(match.start(group) - 1, match[group], _introduced(text, line) if opens else line, opens))
    return Sketch(text, names)


def _introduced(text: str, start: int) -> int:
    """The start of the comments and annotations directly above a line."""
    while start and text[(above := text.rfind("\n", 0, start - 1) + 1) : start].lstrip().startswith(_INTRODUCTION):
        start = above
    return start
