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
    r"(?:(?:export|default|declare|pub(?:\([\w ]+\))?|public|(?:private|protected)(?:\[\w+\])?|internal|fileprivate"
    r"|static|async|abstract|final|sealed|partial|readonly|override|unsafe|extern(?: \"C\")?|inline|suspend|operator"
    r"|open|implicit|data|case(?= class| object)|enum(?= class)|const(?= fn| enum| unsafe)|class(?= func)"
    r"|mutating|typedef|@(?!interface)\w+) ++)*+"
)
_NO_STATEMENT = r"(?!(?:if|for|foreach|while|switch|catch|return|else|new|await|throw|case|using|do|yield|assert)\b)"
_TYPE = r"(?:class|struct|union|interface|@interface|trait|enum|record|object|protocol|extension|type|typealias)"
_BY_KEYWORD = (
    rf"{_MODIFIERS}(?:{_TYPE}|function\*?|func|fun|fn|def|macro_rules!) ++"
    rf"(?:<[^>\n]*+> )?(?:\w++(?:<[^>\n]*+>)?\??\.)?&?{_NAME}"
)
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
_WITH_TYPES = [_BY_KEYWORD, _AFTER_TYPE, r"([A-Z]\w++)\(.*\{$"], [_IN_CAPITALS]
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
            r"(?<=\n\t)(\w++)(?: struct \{| interface \{|\(\w++(?:, \w++)*+ [\w.*\[]|\(.*\) [\w(*\[])",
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
_NESTING = ("Python", "JavaScript", "TypeScript")
"""In other languages, what a function holds is no definition."""
_HOLDER = re.compile(rf"\b(?:{_TYPE}|impl|mod|module)\b")
_INTRODUCTION = ("# ", "#\n", "#[", "//", "/*", "*", "@", "[", "template")
_LONGEST_LINE = 400


@cache
def _pattern(language: str) -> tuple[re.Pattern[str], int]:
    """With the number of the last group that names a definition."""
    definitions, constants = _SHAPES[language]
    line = rf"\n([ \t]*+)(?=[\w$#@*}}].{{,{_LONGEST_LINE}}}+\n)"
    return re.compile(f"{line}(?:{'|'.join([*definitions, *constants])})", re.MULTILINE), 1 + len(definitions)


@cache
def _ending(indent: int) -> re.Pattern[str]:
    """The line that closes a definition, or else the gap before the next one that is indented no more than it."""
    gap = rf"(?<!\n\n)\n++[ \t]{{,{indent}}}+(?=\S)"
    return re.compile(rf"\n[ \t]{{,{indent}}}+(?:(?:\}}|end\b)(?!.*\{{\n).*\n|{gap})")


def sketch(source: Source) -> Sketch:
    if (language := language_of(source)) not in _SHAPES:
        document = read_document(source)
        sections = [Named(each.name_offset(document.text), each.name, is_section=True) for each in document.headings]
        constants = [Named(each.name_offset(document.text), each.name) for each in document.constants]
        edges = {edge for each in document.headings for edge in (each.start, each.end)}
        return Sketch(document.text, sorted(sections + constants), edges)
    return _from_lines(read_text(source), language)


def _from_lines(text: str, language: str) -> Sketch:
    (pattern, last_definition), nests_functions = _pattern(language), language in _NESTING
    padded, names, edges = f"\n{text}\n", [], set[int]()
    function_indent = function_end = floor = 0
    ends: dict[int, int] = {}  # By indent, the last one found, so that no stretch is searched twice.
    for match in pattern.finditer(padded):
        group, indent, start = match.lastindex or 0, len(match[1]), match.start()
        is_section = group <= last_definition and (indent <= function_indent or start >= function_end)
        if is_section:
            if ends.get(indent, 0) <= start:
                ending = _ending(indent).search(padded, match.end(group))
                ends[indent] = min(padded.rfind("\n", 0, ending.end()), len(text)) if ending else len(text)
            if not nests_functions and not _HOLDER.search(padded, start, match.start(group)):
                function_indent, function_end = indent, ends[indent]
            start = _introduced(text, start, floor)
            edges.update((start, ends[indent]))
        names.append(Named(text.find(match[group], start), match[group], is_section))
        floor = match.end(group)
    return Sketch(text, sorted(names), edges)


def _introduced(text: str, start: int, floor: int) -> int:
    """The start of the comments and annotations directly above a line."""
    while start and (above := text.rfind("\n", 0, start - 1) + 1) >= floor:
        if not text[above:start].lstrip().startswith(_INTRODUCTION):
            break
        start = above
    return start
