"""For each language: its tree-sitter grammar, and which of its nodes are definitions and imports."""

import re
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from tiny_context.sources.names import without_compression


@dataclass(frozen=True)
class Grammar:
    wheel: str
    definitions: dict[str, str]
    """Node type to kind of symbol."""
    imports: tuple[str, ...] = ()
    """Node types."""
    import_calls: str = ""
    """For languages that import by calling: the call's node type. Its callee must be one of `IMPORTING_CALLEES`."""
    nests_functions: bool = False
    """Whether to look inside functions for more definitions."""
    entry_point: str = "language"
    constants: str = ""
    """The types of the nodes that name a value, separated by spaces."""

    def parse(self, code: bytes) -> Node:
        return Parser(_language(self.wheel, self.entry_point)).parse(code).root_node


@cache
def _language(wheel: str, entry_point: str) -> Language:
    return Language(getattr(import_module(f"tree_sitter_{wheel}"), entry_point)())


def _kinds(**node_types: str) -> dict[str, str]:
    return {node_type: kind.rstrip("_") for kind, listed in node_types.items() for node_type in listed.split()}


IMPORTING_CALLEES = re.compile(rb"(require|require_relative|source|\.)[ (]")
BINDING = "binding"
"""A definition only if its value is a function, as in `const f = () => {}`."""
PROTOTYPE = "prototype"
"""A definition only if it declares a function."""

SPELT = "spelt"
"""A definition only if its text starts as one of `SPELLINGS` says."""
SPELLINGS = {
    "lua": {"function": rb"([\w.:]+) *= *function\b"},
    "haskell": {"class": rb"instance (?:[^=\n]*=> *)?([^\n]+?)(?: +where\b|\n|\Z)"},
    "elixir": {
        "module": rb"def(?:module|protocol|impl) +([\w.]+)",
        "function": rb"""(?:def(?:p|macrop?|guardp?|delegate)? +([\w?!]+)|test +"([^"]+)")""",
        "class": rb'describe +"([^"]+)"',
    },
    "zig": {
        "struct": rb"(?:pub )?const (\w+) *= *(?:extern |packed )?(?:struct|enum|union|opaque|error)\b",
        "function": rb'test "?([^"{\n]*)',
    },
    "hcl": {"block": rb'([\w-]+(?: +"[^"\n]*")*) *\{'},
}
"""By grammar and kind: a pattern whose last group is the name."""

_JAVASCRIPT = Grammar(
    "javascript",
    _kinds(
        class_="class_declaration abstract_class_declaration",
        function="function_declaration generator_function_declaration function_signature",
        method="method_definition method_signature abstract_method_signature",
        interface="interface_declaration",
        type="type_alias_declaration",
        enum="enum_declaration",
        module="internal_module module",
        binding="variable_declarator public_field_definition field_definition pair assignment_expression "
        "export_statement expression_statement",
    ),
    imports=("import_statement",),
    import_calls="call_expression",
    nests_functions=True,
    constants="variable_declarator",
)
_C = Grammar(
    "c",
    _kinds(
        class_="class_specifier",
        struct="struct_specifier union_specifier",
        enum="enum_specifier",
        type="type_definition alias_declaration concept_definition",
        function="function_definition",
        macro="preproc_function_def",
        prototype="declaration field_declaration",
    ),
    imports=("preproc_include",),
    constants="preproc_def init_declarator",
)
_GRAMMARS = {
    "JavaScript": _JAVASCRIPT,
    "TypeScript": replace(_JAVASCRIPT, wheel="typescript", entry_point="language_typescript"),
    "Python": Grammar(
        "python",
        _kinds(class_="class_definition", function="function_definition"),
        imports=("import_statement", "import_from_statement"),
        nests_functions=True,
        constants="assignment type_alias_statement",
    ),
    "Go": Grammar(
        "go",
        _kinds(type="type_spec type_alias", function="function_declaration", method="method_declaration method_elem"),
        imports=("import_spec",),
        constants="const_spec var_spec",
    ),
    "Rust": Grammar(
        "rust",
        _kinds(
            struct="struct_item union_item",
            enum="enum_item",
            interface="trait_item",
            class_="impl_item",
            module="mod_item",
            type="type_item",
            function="function_item function_signature_item",
            macro="macro_definition",
        ),
        imports=("use_declaration", "extern_crate_declaration"),
        constants="const_item static_item",
    ),
    "Java": Grammar(
        "java",
        _kinds(
            class_="class_declaration record_declaration",
            interface="interface_declaration annotation_type_declaration",
            enum="enum_declaration",
            method="method_declaration constructor_declaration compact_constructor_declaration",
        ),
        constants="variable_declarator enum_constant",
        imports=("import_declaration",),
    ),
    "Kotlin": Grammar(
        "kotlin",
        _kinds(
            class_="class_declaration object_declaration",
            function="function_declaration secondary_constructor",
            type="type_alias",
        ),
        imports=("import",),
        constants="property_declaration",
    ),
    "C#": Grammar(
        "c_sharp",
        _kinds(
            class_="class_declaration record_declaration",
            struct="struct_declaration",
            interface="interface_declaration",
            enum="enum_declaration",
            type="delegate_declaration",
            method="method_declaration constructor_declaration destructor_declaration operator_declaration",
            function="local_function_statement",
            property="property_declaration",
        ),
        imports=("using_directive",),
        constants="variable_declarator",
    ),
    "C": _C,
    "C++": replace(_C, wheel="cpp"),
    "Ruby": Grammar(
        "ruby",
        _kinds(class_="class", module="module", function="method singleton_method"),
        import_calls="call",
        constants="assignment",
    ),
    "PHP": Grammar(
        "php",
        _kinds(
            class_="class_declaration trait_declaration",
            interface="interface_declaration",
            enum="enum_declaration",
            function="function_definition method_declaration",
        ),
        imports=(
            *("namespace_use_declaration", "require_expression", "require_once_expression"),
            *("include_expression", "include_once_expression"),
        ),
        entry_point="language_php",
        constants="const_element",
    ),
    "Swift": Grammar(
        "swift",
        _kinds(
            class_="class_declaration",
            interface="protocol_declaration",
            type="typealias_declaration",
            function="function_declaration protocol_function_declaration init_declaration deinit_declaration "
            "subscript_declaration",
            binding="property_declaration",
        ),
        constants="property_declaration",
        imports=("import_declaration",),
    ),
    "shell": Grammar(
        "bash", _kinds(function="function_definition"), import_calls="command", constants="variable_assignment"
    ),
    "Scala": Grammar(
        "scala",
        _kinds(
            class_="class_definition object_definition",
            interface="trait_definition",
            enum="enum_definition",
            type="type_definition",
            function="function_definition function_declaration",
        ),
        imports=("import_declaration",),
        constants="val_definition",
    ),
    "Lua": Grammar(
        "lua",
        _kinds(function="function_declaration", spelt="assignment_statement"),
        import_calls="function_call",
        constants="assignment_statement",
    ),
    "Haskell": Grammar(
        "haskell",
        _kinds(
            type="data_type newtype type_synonym type_synomym type_family",
            class_="class",
            spelt="instance",
            function="signature function bind",
        ),
        imports=("import",),
    ),
    "Elixir": Grammar("elixir", _kinds(spelt="call"), constants="unary_operator"),
    "Zig": Grammar(
        "zig",
        _kinds(function="function_declaration", spelt="variable_declaration test_declaration"),
        constants="variable_declaration",
    ),
    "HCL": Grammar("hcl", _kinds(spelt="block"), constants="attribute"),
}


def grammar_for(language: str, file_name: str, code: bytes) -> Grammar | None:
    file_name = without_compression(file_name.lower())
    if file_name.endswith(".tsx"):
        return replace(_GRAMMARS["TypeScript"], entry_point="language_tsx")
    if file_name.endswith(".h") and re.search(rb"(?m)^[ \t]*(class|namespace|template)\b[ <]|\w::\w", code):
        return _GRAMMARS["C++"]
    return _GRAMMARS.get(language)
