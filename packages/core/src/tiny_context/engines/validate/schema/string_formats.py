"""Tests for the values of `format`. The library's own depend on which optional packages happen to be installed."""

import ipaddress
import re
from collections.abc import Callable
from datetime import date

import regex

from tiny_context.engines.validate.schema.patterns import compiled

_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d+)?(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)"
_LABEL = r"(?!-)[A-Za-z0-9-]{1,63}(?<!-)"
_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]*:"
_URI = r"(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*"
_IRI = r"[^\s<>\"{}|\\^`]*"
_POINTER = r"(?:/(?:[^~/]|~[01])*)*"
_ATOM = r"[^\s@.,;:<>()\[\]\\\"]+"
_EMAIL = rf"(?:{_ATOM}(?:\.{_ATOM})*|\"[^\"]*\")@(?:{_ATOM}(?:\.{_ATOM})*|\[[^\]]+\])"
_DURATION = r"P(?=.)(?:\d+W|(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?)"


def _matching(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.ASCII).fullmatch


def _parsed_by(parse: Callable[[str], object]) -> Callable[[str], object]:
    def test(text: str) -> bool:
        try:
            parse(text)
        except (ValueError, regex.error):
            return False
        return True

    return test


_looks_like_date, _is_day, _is_time = _matching(r"\d{4}-\d\d-\d\d"), _parsed_by(date.fromisoformat), _matching(_TIME)


def _is_date(text: str) -> object:
    return _looks_like_date(text) and _is_day(text)


FORMATS: dict[str, Callable[[str], object]] = {
    "date": _is_date,
    "time": _is_time,
    "date-time": lambda text: _is_date(text[:10]) and text[10:11] in ("T", "t") and _is_time(text[11:]),
    "duration": _matching(_DURATION),
    "email": _matching(_EMAIL),
    "idn-email": _matching(_EMAIL),
    "hostname": _matching(rf"(?=.{{1,254}}$){_LABEL}(?:\.{_LABEL})*\.?"),
    "ipv4": _parsed_by(ipaddress.IPv4Address),
    "ipv6": _parsed_by(ipaddress.IPv6Address),
    "uri": _matching(_SCHEME + _URI),
    "uri-reference": _matching(_URI),
    "iri": _matching(_SCHEME + _IRI),
    "iri-reference": _matching(_IRI),
    "uuid": _matching(r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}"),
    "json-pointer": _matching(_POINTER),
    "relative-json-pointer": _matching(rf"(?:0|[1-9]\d*)(?:#|{_POINTER})"),
    "regex": _parsed_by(compiled),
}
