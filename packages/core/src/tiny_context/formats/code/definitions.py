"""Walking a syntax tree for its definitions and imports."""

import re
from typing import NamedTuple

from tree_sitter import Node

from tiny_context.formats.code.grammars import BINDING, IMPORTING_CALLEES, PROTOTYPE, SPELLINGS, SPELT, Grammar
from tiny_context.model.document import Document, Heading
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import clip, one_line

_CALLABLE = frozenset({"function", "method", "macro", "property"})
_HAS_METHODS = frozenset({"class", "struct", "interface", "enum", "type"})
_FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function"})
_WRAPPERS = frozenset(
    {"export_statement", "decorated_definition", "template_declaration", "ambient_declaration"}
    | {"lexical_declaration", "variable_declaration", "type_declaration"}
)
"""Nodes that only add keywords or decorators to the definition inside them."""
_ANNOTATIONS = frozenset(
    {"decorator", "annotation", "marker_annotation", "attribute", "attribute_list", "attribute_item"}
)
_BODIES = frozenset(
    {"class_body", "enum_class_body", "function_body", "block", "accessor_list", "computed_property", "macro_rule"}
    | {"preproc_arg", "field_initializer_list", "field_declaration_list", "enumerator_list", "arrow_expression_clause"}
)
_TEST_BLOCK = re.compile(rb"""(?:describe|it|test|suite|context)(?:\.\w+)?\(\s*(['"`])(.{1,200}?)\1""")
_IMPORT_WORDS = re.compile(r"^(?:(?:pub(?:\(\w+\))?|global|#\s*include|import|use|using|extern crate|static)\b\s*)+")
_MAY_ANNOTATE = re.compile(rb"[@#/\[]|--|\{-|__|=begin")
"""Most headers hold none of these, and need no walk."""
_PADDED_BRACKETS = (("( ", "("), ("[ ", "["), (", )", ")"), (", ]", "]"), (" )", ")"), (" ]", "]"))
_OPENERS = tuple(":;{=")
_MINIFIED_COLUMN = 2_000
_HCL_PREFIXES = {"variable": "var.", "module": "module.", "data": "data.", "output": "output."}
_DECLARATIONS = _WRAPPERS | {
    "expression_statement",
    "field_declaration",
    "declaration",
    "const_declaration",
    "var_declaration",
}
_CONSTANT_NAME = re.compile(
    rb"(?:(?:pub|const|var|val|private|internal|public|override|lateinit|type) +|[@*])*"
    rb"([A-Za-z_$][\w$]*)(?![\w.(]|\[\D*[a-z'\"])"
)
_NO_CONSTANT = re.compile(rb"= *(?:require|@import)\b|@(?:doc|moduledoc|typedoc|spec|impl|behaviour|tag)\b")


class _Definition(NamedTuple):
    kind: str
    name: str
    header_end: int
    """The byte at which its signature ends."""


class Outliner:
    """Fills in a document's headings, imports and outline notes."""

    def __init__(self, grammar: Grammar, code: bytes, document: Document) -> None:
        self._grammar, self._code, self._document = grammar, code, document

    def outline(self, root: Node, *, top_only: bool = False) -> None:
        document, grammar = self._document, self._grammar
        imports: dict[str, None] = {}
        minified, constant_types = False, grammar.constants.split()
        pending: list[tuple[Node, int, str]] = [(root, 1, "")]
        while pending:
            node, level, outer_kind = pending.pop()
            if node.type in grammar.imports or (node.type == grammar.import_calls and self._is_importing(node)):
                imports[self._imported(node)] = None
                continue
            if node.start_point.column > _MINIFIED_COLUMN:
                minified = True
                continue
            if node.type in grammar.definitions and (found := self._definition(node, outer_kind)):
                document.headings.append(self._heading(node, found, level))
                level, outer_kind = level + 1, found.kind
                if (found.kind in _CALLABLE and not grammar.nests_functions) or (top_only and found.kind != "module"):
                    continue
            elif node.type in constant_types and outer_kind not in _CALLABLE:
                document.constants += self._constants(node, level)
            # Inside a function, what fits on one line is no definition worth listing, and is most of the tree.
            in_function = outer_kind in _CALLABLE
            pending += [
                (child, level, outer_kind)
                for child in reversed(node.named_children)
                if child.named_child_count and not (in_function and child.start_point.row == child.end_point.row)
            ]
        document.imports = list(imports)
        if grammar.wheel in ("haskell", "elixir"):
            document.headings = _with_clauses_joined(document.headings)
        if minified:
            document.outline_notes.append(
                Note(Code.LIMIT, "Definitions far into very long (minified) lines are not listed.")
            )
        if root.has_error:
            line = first_error(root).start_point.row + 1
            document.outline_notes.append(
                Note(
                    Code.NOT_READ,
                    f"The parser could not follow line {line}, so definitions may be missing.",
                    f"lines {line}",
                )
            )

    def _text(self, node: Node) -> str:
        return self._code[node.start_byte : min(node.end_byte, node.start_byte + 4_000)].decode("utf-8", "replace")

    def _is_importing(self, call: Node) -> bool:
        return IMPORTING_CALLEES.match(self._code, call.start_byte) is not None

    def _imported(self, node: Node) -> str:
        text = " ".join(self._text(node).split())
        if quoted := re.findall(r"""["']([^"']+)["']""", text):
            return str(quoted[-1])
        if text.startswith("from "):
            return text.split()[1]
        return _IMPORT_WORDS.sub("", re.sub(r"^(source|\.) ", "", text)).rstrip(";")

    def _definition(self, node: Node, outer_kind: str) -> _Definition | None:
        kind = self._grammar.definitions[node.type]
        if kind == BINDING:
            return self._bound_function(node, outer_kind)
        if kind == SPELT:
            return self._spelt(node)
        if self._grammar.wheel == "haskell":
            named = node.child_by_field_name("name")
            return _Definition(kind, self._text(named), self._line_end(node)) if named else None
        body = _body(node)
        if kind == PROTOTYPE:
            if not _declares_function(node):
                return None
            kind = "function"
        only_mentioned = body is None and (node.type.endswith("_specifier") or node.type == "mod_item")
        if only_mentioned or (node.parent and node.parent.type == "type_definition"):
            return None
        if kind == "function" and outer_kind in _HAS_METHODS:
            kind = "method"
        return _Definition(kind, self._name(node), self._header_end(node, body))

    def _spelt(self, node: Node) -> _Definition | None:
        for kind, pattern in SPELLINGS[self._grammar.wheel].items():
            if match := re.compile(pattern).match(self._code, node.start_byte, node.end_byte):
                name = match[match.lastindex or 0].decode("utf-8", "replace").strip()
                # `resource "aws_s3_bucket" "logs"` is referred to as `aws_s3_bucket.logs`.
                if labels := re.findall(r'"([^"]*)"', name):
                    name = _HCL_PREFIXES.get(name.split()[0], "") + ".".join(labels)
                return _Definition(kind, name, self._line_end(node))
        return None

    def _line_end(self, node: Node) -> int:
        stop = rb",\s*do:| do\b" if self._grammar.wheel == "elixir" else rb" where\b| *\{|\n"
        ending = re.compile(stop).search(self._code, node.start_byte, node.end_byte)
        return ending.start() if ending else node.end_byte

    def _constants(self, node: Node, level: int) -> list[Heading]:
        """Any value that a file names at its top, and one with a name in capitals inside a class."""
        named = next(filter(None, map(node.child_by_field_name, ("name", "left", "pattern", "declarator"))), node)
        match = _CONSTANT_NAME.match(self._code, named.start_byte, named.end_byte)
        outer = node
        while (parent := outer.parent) and parent.type in _DECLARATIONS and (_stands_alone(outer) or outer is node):
            if parent.start_point.row != outer.start_point.row:
                break
            outer = parent
        if self._grammar.wheel == "hcl":
            block = node.parent and node.parent.parent
            is_local = match and block and self._code.startswith(b"locals", block.start_byte)
            return (
                [
                    self._heading(
                        node, _Definition("constant", f"local.{self._text(node).split()[0]}", self._line_end(node)), 1
                    )
                ]
                if is_local
                else []
            )
        if not match or (level > 1 and not match[1][:1].isupper() and self._grammar.wheel != "elixir"):
            return []
        if _NO_CONSTANT.search(self._code, node.start_byte, self._line_end(node)) or _is_local(outer):
            return []
        name = match[1].decode("utf-8", "replace")
        line_end = self._code.find(b"\n", node.start_byte, outer.end_byte)
        return [
            self._heading(outer, _Definition("constant", name, outer.end_byte if line_end < 0 else line_end), level)
        ]

    def _bound_function(self, node: Node, outer_kind: str) -> _Definition | None:
        """A function given a name by assignment, `export default`, or a test's description."""
        if node.type == "property_declaration":
            body = node.child_by_field_name("computed_value")
            return _Definition("property", self._name(node), body.start_byte) if body else None
        if node.type == "expression_statement":
            test = _TEST_BLOCK.match(self._code, node.start_byte)
            return _Definition("function", test[2].decode("utf-8", "replace"), test.end()) if test else None
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        if value and value.type == "call_expression" and not outer_kind and node.type != "pair":
            # A wrapped function at the top level, such as `memo((props) => …)`.
            arguments = value.child_by_field_name("arguments")
            value = arguments.named_children[0] if arguments and arguments.named_children else None
        if value is None or value.type not in _FUNCTION_VALUES | {"class"}:
            return None
        kind = "class" if value.type == "class" else "method" if outer_kind == "class" else "function"
        named = next(filter(None, map(node.child_by_field_name, ("name", "property", "key", "left"))), None)
        return _Definition(kind, self._text(named) if named else "default", self._header_end(value, _body(value)))

    def _header_end(self, node: Node, body: Node | None) -> int:
        if body:
            return body.start_byte
        if parameters := node.child_by_field_name("parameters") if self._grammar.wheel == "ruby" else None:
            return parameters.end_byte
        stop = rb"[;\n]" if self._grammar.wheel == "ruby" else rb"\{\s*\n|\{(?<=struct \{)|\{(?<=interface \{)"
        opening = re.compile(stop).search(self._code, node.start_byte, node.end_byte)
        return opening.start() if opening else node.end_byte

    def _name(self, node: Node) -> str:
        named = node.child_by_field_name("name")
        if declarator := node.child_by_field_name("declarator"):
            while inner := declarator.child_by_field_name("declarator") or (
                declarator.named_children[0]
                if declarator.type.endswith("_declarator") and declarator.named_children
                else None
            ):
                declarator = inner
            named = declarator
        elif node.type in ("impl_item", "type_alias") and not named:
            named = node.child_by_field_name("type")
        if named is None or node.type in ("init_declaration", "subscript_declaration"):
            return re.sub(r"^secondary_|_(declaration|specifier)$", "", node.type)
        name = re.sub(r"<.*>", "", self._text(named)) if "operator" not in named.type else self._text(named)
        if receiver := node.child_by_field_name("receiver"):
            name = ".".join([*re.findall(r"(\w+)(?:\[.*\])?\)$", self._text(receiver)), name])
        return name

    def _heading(self, node: Node, found: _Definition, level: int) -> Heading:
        outer = node
        while outer.parent and outer.parent.type in _WRAPPERS and _stands_alone(outer):
            outer = outer.parent
        signature = self._signature(outer, found.header_end)
        if node.type == "type_definition" and found.name not in signature:
            signature += f" {found.name}"
        elif node.type == "expression_statement" and found.kind == "function":
            signature += ")"
        first = outer
        while (before := first.prev_named_sibling) and self._introduces(before, first):
            first = before
        last_row = outer.end_point.row - (outer.end_point.column == 0)
        start, end = self._document.start_of(first.start_point.row), self._document.start_of(last_row + 1)
        return Heading(signature or found.name, level, start, end, one_line(found.name), found.kind)

    def _introduces(self, before: Node, node: Node) -> bool:
        """Whether a comment or annotation sits on its own lines directly above."""
        if self._grammar.wheel == "hcl" and before.type == "attribute":
            return False
        is_note = before.type == "haddock" or self._code.startswith((b"@doc", b"@spec", b"@impl"), before.start_byte)
        if before.type not in _ANNOTATIONS and "comment" not in before.type and not is_note:
            return False
        line_start = self._code[before.start_byte - before.start_point.column : before.start_byte + 2]
        last_row = before.end_point.row - (before.end_point.column == 0)
        return node.start_point.row - last_row <= 1 and len(line_start.lstrip()) == 2 and line_start != b"#!"

    def _signature(self, outer: Node, end: int) -> str:
        """The header's text, without annotations and comments."""
        pieces, position, pending = [], outer.start_byte, [outer]
        end = min(end, position + 4_000)
        if not _MAY_ANNOTATE.search(self._code, position, end + 1):
            pending = []
        while pending:
            node = pending.pop()
            is_attribute_access = node.type == "attribute" and self._grammar.wheel == "python"
            if (node.type in _ANNOTATIONS and not is_attribute_access) or "comment" in node.type:
                pieces.append(self._code[position : node.start_byte])
                position = node.end_byte
            else:
                pending += [child for child in reversed(node.named_children) if child.start_byte < end]
        text = " ".join(b"".join([*pieces, self._code[position:end]]).decode("utf-8", "replace").split())
        for loose, tight in _PADDED_BRACKETS:
            text = text.replace(loose, tight)
        return clip((text[:-2] if text.endswith("=>") else text[: len(text) - text.endswith(_OPENERS)]).rstrip(), 300)


def _is_local(node: Node) -> bool:
    """Whether it lies in a function that has no name, or in a loop."""
    while node.parent:
        node = node.parent
        if re.search("function|lambda|func_literal|closure|^for_|^while_|^with_|initializer$", node.type):
            return True
    return False


def _with_clauses_joined(headings: list[Heading]) -> list[Heading]:
    """A function's type and its equations are one definition."""
    joined: list[Heading] = []
    for heading in headings:
        if joined and (joined[-1].name, joined[-1].level, joined[-1].kind) == (
            heading.name,
            heading.level,
            heading.kind,
        ):
            joined[-1] = joined[-1]._replace(end=heading.end)
        else:
            joined.append(heading)
    return joined


def _body(node: Node) -> Node | None:
    inner = node.child_by_field_name("type") if node.type in ("type_spec", "type_definition") else None
    children = [*node.named_children, *(inner.named_children if inner else [])]
    first_body = next((child for child in children if child.type in _BODIES), None)
    return first_body or node.child_by_field_name("body")


def _declares_function(node: Node) -> bool:
    declarator = node.child_by_field_name("declarator")
    while declarator and declarator.type in ("pointer_declarator", "reference_declarator"):
        declarator = declarator.named_children[-1] if declarator.named_children else None
    if declarator is None or declarator.type != "function_declarator":
        return False
    named = declarator.child_by_field_name("declarator")
    return named is not None and named.type != "parenthesized_declarator"


def _stands_alone(node: Node) -> bool:
    """False in a group such as `const a = …, b = …` or Go's `type ( … )`."""
    return not any(other and other.type == node.type for other in (node.prev_named_sibling, node.next_named_sibling))


def first_error(node: Node) -> Node:
    while not node.is_error and (faulty := next((child for child in node.children if child.has_error), None)):
        node = faulty
    return node
