"""A stored value as a spreadsheet shows it, and as SQL should see it, under a number format."""

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from tiny_context.model.grid import Cell
from tiny_context.tables.cells.dates import date_writer, is_elapsed, serial_value
from tiny_context.tables.cells.format_codes import BUILT_IN, GENERAL, Section, Token, parse_sections

Writer = Callable[[float], str]

_ARITHMETIC = Context(prec=1000, rounding=ROUND_HALF_UP)
_LONGEST_DURATION_DAYS = 1_000
_PADDING = {"0": "0", "?": " ", "#": ""}


def general(number: float) -> str:
    """All fifteen digits that a spreadsheet keeps, where a narrow column would show fewer."""
    if number.is_integer() and abs(number) < 2**53:
        return str(int(number))
    text = f"{number:.15g}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(number) < 1 else text.replace("e", "E")


class NumberFormat:
    def __init__(self, code: str, from_1904: bool) -> None:
        sections = parse_sections(code)
        for_text = len(sections) > 3 or (sections[-1].has("@") and not sections[-1].has("digit"))
        text_tokens = sections.pop().tokens if for_text else []
        self._text_parts = [None if kind == "@" else text for kind, text in text_tokens]
        self.changes_text = None in self._text_parts and any(part and part.strip() for part in self._text_parts)
        self._sections = sections[:3] or parse_sections(GENERAL)
        self._writers = [_writer(section, from_1904) for section in self._sections]
        self._from_1904 = from_1904
        first = self._sections[0]
        self.is_date = first.is_date
        self._elapsed = is_elapsed(first.tokens)
        fields = "".join(text[0].lower() for kind, text in first.tokens if kind == "date" and len(text) != 3)
        self._is_clock = self.is_date and not re.search("[dye]|^m+$", fields)
        # Excel shows its built-in month-first formats in each reader's own order, so those prove nothing.
        is_own = code not in BUILT_IN.values() and "mmm" not in code.lower()
        self.date_order = fields[:3] if is_own and fields.startswith(("dmy", "mdy")) else ""
        self.pads_with_zeros = not self.is_date and _pads_with_zeros(first)
        """Whether it is for codes, such as `00000`, whose zeros are part of the value."""

    def text(self, value: float | str) -> str:
        if isinstance(value, str):
            return "".join(value if part is None else part for part in self._text_parts)
        if not math.isfinite(value):
            return general(value)
        index, signed = self._choose(value)
        try:
            if self._sections[index].is_date:
                return self._writers[index](value if signed else abs(value)).strip()
            text = " ".join(self._writers[index](abs(value)).split())
        except OverflowError:
            return general(value)
        if signed and value < 0 and re.search("[1-9]", text.partition("/")[0]):
            return "-" + text
        # A format can hide its value, which a reader still needs.
        return text or general(value)

    def stored(self, value: float | str) -> Cell:
        if isinstance(value, str) or not math.isfinite(value):
            return value
        if self.is_date:
            try:
                # A few days under a format with no date is a duration that has passed 24 hours.
                is_duration = self._elapsed or (self._is_clock and 1 <= value < _LONGEST_DURATION_DAYS)
                return serial_value(value, self._from_1904, is_duration)
            except OverflowError:
                return value
        return self.text(value) if self.pads_with_zeros and value >= 0 and value.is_integer() else value

    def _choose(self, number: float) -> tuple[int, bool]:
        """The section for a number, and whether it leaves the minus sign to us."""
        sections = self._sections
        if sections[0].condition is None and (len(sections) < 2 or sections[1].condition is None):
            if number < 0 and len(sections) > 1:
                return 1, False
            return (2 if number == 0 and len(sections) > 2 else 0), True
        for index, section in enumerate(sections):
            if section.condition:
                if section.accepts(number):
                    return index, section.accepts(0) or section.accepts(-number)
            elif index == 1 and len(sections) > 2:
                if number < 0:
                    return index, False
            elif index or number > 0:
                return index, not any(token.text in ("-", "(") for token in section.tokens[:2])
        return len(sections) - 1, True


@lru_cache(maxsize=1024)
def number_format(code: str, from_1904: bool = False) -> NumberFormat | None:
    """None for a format that changes nothing."""
    return None if code.strip().lower() in ("", "general", "@") else NumberFormat(code[:1000], from_1904)


def _pads_with_zeros(section: Section) -> bool:
    code = "".join(text for kind, text in section.tokens if kind != "literal")
    return bool(re.fullmatch(r"0[0#]+", code))


def _writer(section: Section, from_1904: bool) -> Writer:
    if section.is_date:
        return date_writer(section.tokens, from_1904)
    tokens = section.tokens
    kinds = [token.kind for token in tokens]
    if "general" in kinds or "digit" not in kinds:
        return lambda number: "".join(general(number) if kind in ("general", "@") else text for kind, text in tokens)
    if "exponent" in kinds:
        return _scientific_writer(tokens[: kinds.index("exponent")], *tokens[kinds.index("exponent") :])
    if "/" in kinds and (writer := _fraction_writer(tokens, kinds.index("/"))):
        return writer
    return _decimal_writer(tokens)


def _decimal_writer(tokens: list[Token]) -> Writer:
    kinds = [token.kind for token in tokens]
    point = kinds.index(".") if "." in kinds else len(tokens)
    shift, grouped, kept = 2 * kinds.count("%"), False, list(tokens)
    for index, kind in enumerate(kinds):
        if kind == "," and index and kinds[index - 1] in ("digit", ",", "."):
            kept[index] = Token("literal", "")
            if index < point and "digit" in kinds[index:point]:
                grouped = True
            elif "digit" not in kinds[index : point if index < point else None]:
                shift -= 3
    whole_tokens, decimal_tokens = kept[:point], kept[point + 1 :]
    if "digit" not in kinds[:point]:
        whole_tokens.append(Token("digit", "#"))
    places = kinds[point:].count("digit")
    step = Decimal(1).scaleb(-places)
    layout = "".join("\0" * len(text) if kind == "literal" else text for kind, text in kept)
    is_usual = re.fullmatch(r"([\0%]*)(#*0(?:\.0+)?)[\0%]*", layout)
    spelt = "".join(text for _, text in kept)

    def write(number: float) -> str:
        # Through fifteen digits, so that 1.005 rounds up as it does in a spreadsheet.
        rounded = Decimal(f"{number:.15g}").scaleb(shift).quantize(step, context=_ARITHMETIC)
        if is_usual:
            return spelt[: is_usual.end(1)] + format(rounded, ",f" if grouped else "f") + spelt[is_usual.end(2) :]
        whole, _, decimals = f"{rounded:f}".partition(".")
        text = _fill_whole(whole_tokens, whole.lstrip("0"), grouped)
        return text if point == len(tokens) else f"{text}.{_fill_decimals(decimal_tokens, decimals.rstrip('0'))}"

    return write


def _fill_whole(tokens: list[Token], digits: str, grouped: bool = False) -> str:
    """Digits go into the placeholders from the right, and the first placeholder takes all that are left."""
    places = [index for index, token in enumerate(tokens) if token.kind == "digit"]
    parts = [token.text for token in tokens]
    for index in reversed(places):
        taken = digits if index == places[0] else digits[-1:]
        parts[index], digits = taken or _PADDING[parts[index]], digits[:-1]
    text = "".join(parts[places[0] : places[-1] + 1]) if places else ""
    if grouped:
        text = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", text)
    return "".join([*parts[: places[0]], text, *parts[places[-1] + 1 :]] if places else parts)


def _fill_decimals(tokens: list[Token], digits: str) -> str:
    remaining = iter(digits)
    return "".join(next(remaining, "0" if text == "0" else "") if kind == "digit" else text for kind, text in tokens)


def _scientific_writer(mantissa: list[Token], mark: Token, *exponent_tokens: Token) -> Writer:
    write_mantissa = _decimal_writer(mantissa)
    whole, _, decimals = "".join(text for kind, text in mantissa if kind in ("digit", ".")).partition(".")
    step = max(len(whole), 1)

    def write(number: float) -> str:
        exact = Decimal(f"{number:.15g}")
        # Round first, since 9.99 may become 10.
        rounded = Context(prec=len(decimals) + 1 + exact.adjusted() % step, rounding=ROUND_HALF_UP).plus(exact)
        power = rounded.adjusted() // step * step if number else 0
        sign = "-" if power < 0 else ("+" if mark.text.endswith("+") else "")
        digits = _fill_whole(list(exponent_tokens), str(abs(power)))
        return f"{write_mantissa(float(rounded.scaleb(-power)))}{mark.text[0]}{sign}{digits}"

    return write


def _fraction_writer(tokens: list[Token], slash: int) -> Writer | None:
    """None if the slash is only a slash."""
    start, end = slash, slash + 1
    while start and tokens[start - 1].kind == "digit":
        start -= 1
    while end < len(tokens) and (tokens[end].kind == "digit" or tokens[end].text.isdecimal()):
        end += 1
    below = "".join(token.text for token in tokens[slash + 1 : end])
    if start == slash or not below:
        return None
    fixed = int(below) if below.isdecimal() else 0
    before, after = [token for token in tokens[:start] if token.kind != ","], "".join(t.text for t in tokens[end:])
    mixed = any(token.kind == "digit" for token in before)
    grouped = len(before) < start

    def write(number: float) -> str:
        if fixed:
            numerator, denominator = math.floor(number * fixed + 0.5), fixed
        else:
            numerator, denominator = Fraction(number).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
        whole, numerator = divmod(numerator, denominator) if mixed else (0, numerator)
        if mixed and not numerator:
            return _fill_whole(before, str(whole), grouped) + after
        return f"{_fill_whole(before, str(whole or ''), grouped)}{numerator}/{denominator}{after}"

    return write
