"""Office's equations on one line, as they would be typed: `x=(-b±√(b^2-4ac))/(2a)`."""

import re

from tiny_context.formats.office.markup import M, attribute, local_name
from tiny_context.formats.office.package import Element

_DELETED = ("del", "moveFrom")


def equation_text(element: Element | None) -> str:
    if element is None:
        return ""
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name in _DELETED:
        return ""
    if name == "oMathPara":
        return "\n".join(filter(None, map(equation_text, element)))
    structure = _structure(element, name) if element.tag == M + name else None
    return _joined(element) if structure is None else structure


def _joined(element: Element) -> str:
    text, open_ended = "", False
    for child in element:
        if piece := equation_text(child):
            name = local_name(child)
            # Without a space, x^2 y would read as x^(2y), and 1 1/2 as 11/2.
            needs_space = (open_ended or name in ("f", "func")) and text[-1:].isalnum() and piece[0].isalnum()
            text += (" " if needs_space else "") + piece
            open_ended = name in ("f", "sSup", "sSub", "sSubSup", "rad", "func", "nary")
    return text


def _structure(element: Element, name: str) -> str | None:
    def argument(tag: str) -> str:
        return equation_text(element.find(M + tag))

    def setting(tag: str, default: str) -> str:
        value = attribute(element, f"{M}{name}Pr/{M}{tag}", M + "val")
        return default if value is None else value

    def scripts() -> str:
        return _script("_", argument("sub")) + _script("^", argument("sup"))

    def entries(parent: Element) -> list[str]:
        return [equation_text(each) for each in parent.iterfind(M + "e")]

    match name:
        case "f":
            bar = "¦" if setting("type", "bar") == "noBar" else "/"
            return _grouped(argument("num")) + bar + _grouped(argument("den"))
        case "sSup" | "sSub" | "sSubSup":
            return argument("e") + scripts()
        case "sPre":
            return f"{scripts()} {argument('e')}"
        case "rad":
            degree = argument("deg")
            return f"root({degree}, {argument('e')})" if degree else "√" + _grouped(argument("e"))
        case "nary":
            return f"{setting('chr', '∫')}{scripts()} {argument('e')}"
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(entries(element)) + setting("endChr", ")")
        case "func":
            operand = argument("e")
            return argument("fName") + (operand if operand.startswith("(") else f"({operand})")
        case "limLow" | "limUpp":
            return argument("e") + _script("_" if name == "limLow" else "^", argument("lim"))
        case "acc":
            return _grouped(argument("e")) + setting("chr", "\u0302")
        case "bar":
            return _grouped(argument("e")) + ("\u0305" if setting("pos", "bot") == "top" else "\u0332")
        case "m":
            return "[" + "; ".join(", ".join(entries(row)) for row in element.iterfind(M + "mr")) + "]"
        case "eqArr":
            return "; ".join(entries(element)).replace("&", "")
    return None


def _script(mark: str, text: str) -> str:
    return mark + _grouped(text) if text else ""


def _grouped(text: str) -> str:
    return text if re.fullmatch(r".|[\d.]+|\([^()]*\)", text) else f"({text})"
