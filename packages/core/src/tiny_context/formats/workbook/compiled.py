"""The text of an XLS or XLSB formula, which is saved as tokens in reverse Polish order ([MS-XLS] 2.5.198).

The two formats differ mostly in the sizes of their fields.
"""

import struct
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from tiny_context.formats.workbook.binary import error_text
from tiny_context.formats.workbook.functions import FIXED_ARGUMENTS, NAMES
from tiny_context.model.locator import CellRange, column_letters
from tiny_context.tables.cells.content import Position, SheetContent, cell_name
from tiny_context.tables.cells.formulas import LAST_COLUMN, LAST_ROW, DefinedName, Formula, sheet_prefix
from tiny_context.tables.cells.number_formats import general

_BINARY = dict(enumerate(["+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"], 3))
_BINDING = {"&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5, ",": 8, " ": 9, ":": 10}
_COMPARISON, _PERCENT, _SIGN, _OPERAND = 1, 6, 7, 11
_NAMED_FUNCTION = 255
_TABLE_ROWS = {1: "#All", 2: "#Headers", 4: "#Data", 8: "#Totals", 16: "#This Row"}


class Fields:
    """Reads the fields of a record in turn. Running out of them is a `struct.error`."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def take(self, layout: str) -> tuple[int, ...]:
        found = struct.unpack_from("<" + layout, self.data, self.at)
        self.at += struct.calcsize("<" + layout)
        return found

    def one(self, layout: str) -> int:
        return self.take(layout)[0]

    def text(self, length: int, is_wide: int = True) -> str:
        start = self.at
        self.take(f"{length * 2 if is_wide else length}x")
        return self.data[start : self.at].decode("utf-16-le" if is_wide else "latin-1", "replace")

    def flagged_text(self, length: int) -> str:
        """XLS says before each text whether its characters take one byte or two."""
        return self.text(length, self.one("B") & 1)


class LinkedBook(NamedTuple):
    mark: str
    """Such as `[1]`. Empty for this workbook and for add-ins."""
    sheets: list[str]
    names: list[str]


@dataclass
class Decompiler:
    """Holds what the tokens of one workbook point at."""

    is_xlsb: bool
    books: list[LinkedBook] = field(default_factory=list)
    sheet_spans: list[tuple[int, ...]] = field(default_factory=list)
    """Each is the index of a book, and of its first and last sheet."""
    names: list[DefinedName] = field(default_factory=list)
    tables: dict[int, DefinedName] = field(default_factory=dict)

    def text(self, code: bytes, cell: Position | None, *, is_shared: bool = False) -> str | None:
        """`code` starts with the size of its tokens, and `cell` is None for a name. None if any token is unknown."""
        with suppress(struct.error, LookupError, ValueError):
            return _Tokens(self, code, cell, is_shared).text()
        return None

    def defined_names(self, codes: list[bytes]) -> list[DefinedName]:
        """`codes` has the formula of each of `names`. Functions and Excel's own names are left out."""
        return [
            name._replace(text=self.text(code, None) or f"(a compiled formula) {code.hex()}")
            for name, code in zip(self.names, codes, strict=True)
            if any(code[:2]) and not name.name.startswith("_xl")
        ]


class SheetFormulas:
    """Puts a sheet's formulas into its content. A cell may only point at a formula, which follows the first such."""

    def __init__(self, decompiler: Decompiler | None, content: SheetContent) -> None:
        self._decompiler = decompiler
        self._content = content
        self._shared: dict[bytes, Formula] = {}
        self._last: tuple[Position, bytes] = (1, 1), b""

    def read_cell(self, position: Position, code: bytes) -> None:
        self._last = position, code
        if formula := self._shared.get(code):
            self._content.formulas[position] = formula
        elif self._decompiler and (text := self._decompiler.text(code, position)):
            self._content.formulas[position] = Formula(text, *position)
        else:
            self._content.formula_codes[position] = code

    def read_shared(self, code: bytes, *, is_array: bool) -> None:
        if self._decompiler and (text := self._decompiler.text(code, self._last[0], is_shared=not is_array)):
            self._share(text, is_array)
        else:
            self._content.formula_codes[self._last[0]] = code

    def read_data_table(self, inputs: tuple[int, ...], *, by_row: int, has_two: int) -> None:
        """`inputs` holds the row and column of two cells, from zero."""
        first, second = (cell_name((inputs[at] + 1, inputs[at + 1] % LAST_COLUMN + 1)) for at in (0, 2))
        self._share(data_table(first, second if has_two else "", by_row=bool(by_row)), True)

    def _share(self, text: str, is_array: bool) -> None:
        position, pointer = self._last
        self._content.formula_codes.pop(position, None)
        self._content.formulas[position] = self._shared[pointer] = Formula(text, *position, is_array)


def data_table(first_input: str, second_input: str, *, by_row: bool) -> str:
    """As Excel shows the cells of a what-if table."""
    return f"TABLE({first_input},{second_input})" if by_row or second_input else f"TABLE(,{first_input})"


def table_name(name: str, sheet: str, cells: CellRange, columns: list[str], headers: int, totals: int) -> DefinedName:
    top, left, bottom, right = cells
    text = f"{sheet_prefix(sheet)}${column_letters(left)}${top}:${column_letters(right or left)}${bottom}"
    return DefinedName(name, text, "", False, tuple(columns), headers, totals)


class _Tokens:
    def __init__(self, book: Decompiler, code: bytes, cell: Position | None, is_shared: bool) -> None:
        self._book, self._is_xlsb = book, book.is_xlsb
        self._cell, self._has_offsets = cell, is_shared or cell is None
        self._word = "I" if book.is_xlsb else "H"
        self._rows, self._columns = (LAST_ROW, LAST_COLUMN) if book.is_xlsb else (65_536, 256)
        self._tokens = Fields(code)
        self._end = self._tokens.one(self._word) + self._tokens.at
        self._extras = Fields(code, self._end + (4 if book.is_xlsb else 0))
        self._stack: list[tuple[str, int]] = []
        """Each text, and how tightly its outermost operator binds."""

    def text(self) -> str:
        while self._tokens.at < self._end:
            token = self._tokens.one("B")
            # The high bits say only whether a reference, a value or an array is wanted.
            self._read(token if token < 0x20 else token & 0x1F | 0x20)
        ((text, _),) = self._stack
        return text

    def _pop(self, binding: int = 0) -> str:
        """Excel saves each parenthesis, but some programs leave them to the order of the tokens."""
        text, own = self._stack.pop()
        return f"({text})" if own < binding else text

    def _read(self, token: int) -> None:
        tokens, stack = self._tokens, self._stack
        if sign := _BINARY.get(token):
            binding = _BINDING.get(sign, _COMPARISON)
            right = self._pop(binding + 1)
            stack.append((self._pop(binding) + sign + right, binding))
        elif token in (0x12, 0x13):
            stack.append((("+" if token == 0x12 else "-") + self._pop(_SIGN), _SIGN))
        elif token == 0x14:
            stack.append((self._pop(_PERCENT) + "%", _PERCENT))
        elif token == 0x19:
            kind, size = tokens.take("BH")
            if kind & 0x04:  # The jumps of CHOOSE.
                tokens.at += 2 * (size + 1)
            elif kind & 0x10:
                stack.append((self._call("SUM", 1), _OPERAND))
        elif 0x26 <= token <= 0x29:  # The saved result of the references that follow.
            tokens.at += 2 if token == 0x29 else 6
            if token == 0x26:
                self._extras.take(f"{self._extras.one(self._word) * (16 if self._is_xlsb else 8)}x")
        else:
            stack.append((self._operand(token), _OPERAND))

    def _operand(self, token: int) -> str:
        tokens = self._tokens
        match token:
            case 0x15:
                return f"({self._pop()})"
            case 0x16:
                return ""
            case 0x17:
                return _quoted(tokens.text(tokens.one("H")) if self._is_xlsb else tokens.flagged_text(tokens.one("B")))
            case 0x18 if self._is_xlsb and tokens.one("B") == 0x19:
                return self._table_columns(*tokens.take("2xHIHH"))
            case 0x1C:
                return error_text(tokens.one("B"))
            case 0x1D:
                return "TRUE" if tokens.one("B") else "FALSE"
            case 0x1E:
                return str(tokens.one("H"))
            case 0x1F:
                return general(tokens.one("d"))
            case 0x20:
                tokens.at += 14 if self._is_xlsb else 7
                return self._array()
            case 0x21:
                number = tokens.one("H")
                return self._call(NAMES[number], FIXED_ARGUMENTS[number])
            case 0x22:
                arguments, number = tokens.take("BH")
                return (
                    self._call("", arguments - 1) if number == _NAMED_FUNCTION else self._call(NAMES[number], arguments)
                )
            case 0x23:
                return self._book.names[tokens.one("I") - 1].name
            case 0x39:
                book = self._book.books[self._book.sheet_spans[tokens.one("H")][0]]
                index = tokens.one("I") - 1
                if book.mark or book.names:
                    return (book.mark and f"{book.mark}!") + book.names[index]
                return self._book.names[index].full_name
            case 0x24 | 0x25 | 0x2C | 0x2D:
                return self._cells(is_area=bool(token & 1), has_offsets=token > 0x25)
            case 0x2A | 0x2B:
                self._cells(is_area=bool(token & 1), has_offsets=False)
                return "#REF!"
            case 0x3A | 0x3B | 0x3C | 0x3D:
                prefix = self._sheets(tokens.one("H"))
                cells = self._cells(is_area=bool(token & 1), has_offsets=self._has_offsets)
                return prefix + ("#REF!" if token > 0x3B else cells)
        raise ValueError(f"unknown token {token}")

    def _call(self, name: str, count: int) -> str:
        """A function that has no number has its name before its arguments."""
        arguments = [self._pop() for _ in range(count)]
        return f"{name or self._pop()}({','.join(reversed(arguments))})"

    def _sheets(self, span: int) -> str:
        index, first, last = self._book.sheet_spans[span]
        book = self._book.books[index]
        if min(first, last) < 0:
            return "#REF!"
        return sheet_prefix(*dict.fromkeys([book.sheets[first], book.sheets[last]]), workbook=book.mark)

    def _cells(self, *, is_area: bool, has_offsets: bool) -> str:
        corners = 2 if is_area else 1
        rows, words = self._tokens.take(self._word * corners), self._tokens.take("H" * corners)
        row_texts, column_texts = [], []
        for row, word in zip(rows, words, strict=True):
            row, column = row % self._rows, word % self._columns
            if has_offsets and word & 0x8000:
                row = self._moved(row, 0, self._rows, LAST_ROW)
            if has_offsets and word & 0x4000:
                column = self._moved(column, 1, self._columns, LAST_COLUMN)
            row_texts.append(f"{'' if word & 0x8000 else '$'}{row + 1}")
            column_texts.append(("" if word & 0x4000 else "$") + column_letters(column + 1))
        if [text.lstrip("$") for text in row_texts] == ["1", str(self._rows)]:
            return ":".join(column_texts)
        if [text.lstrip("$") for text in column_texts] == ["A", column_letters(self._columns)]:
            return ":".join(row_texts)
        return ":".join(map(str.__add__, column_texts, row_texts))

    def _moved(self, offset: int, axis: int, size: int, full_size: int) -> int:
        if self._cell:
            return (self._cell[axis] - 1 + offset) % size
        # A name reads as in A1, so what lies above or to the left is at the far edge of a full sheet.
        return offset if offset < size // 2 else offset - size + full_size

    def _array(self) -> str:
        if self._is_xlsb:
            rows, columns = self._extras.take("II")
        else:
            columns, rows = (less_one + 1 for less_one in self._extras.take("BH"))
        if not columns:
            raise ValueError("an array has no columns")
        return "{" + ";".join(",".join(self._constant() for _ in range(columns)) for _ in range(rows)) + "}"

    def _constant(self) -> str:
        extras = self._extras
        match self._is_xlsb, extras.one("B"):
            case (True, 0) | (False, 1):
                return general(extras.one("d"))
            case True, 1:
                return _quoted(extras.text(extras.one("H")))
            case False, 2:
                return _quoted(extras.flagged_text(extras.one("H")))
            case (True, 2) | (False, 4):
                return "TRUE" if extras.one("B" if self._is_xlsb else "B7x") else "FALSE"
            case (True, 4) | (False, 16):
                return error_text(extras.one("B3x" if self._is_xlsb else "B7x"))
        raise ValueError("unknown constant")

    def _table_columns(self, flags: int, number: int, first: int, last: int) -> str:
        if flags & 0x1000:
            return "#REF!"
        table = self._book.tables[number]
        parts = [f"[{rows}]" for bit, rows in _TABLE_ROWS.items() if flags >> 2 & bit]
        if flags & 3:
            escapes = {ord(sign): f"'{sign}" for sign in "[]#'"}
            names = [table.columns[at].translate(escapes) for at in ([first] if flags & 1 else [first, last])]
            parts.append(":".join(f"[{name}]" for name in names))
        return table.name + (parts[0] if len(parts) == 1 and not flags & 2 else f"[{','.join(parts)}]")


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))
