"""Months in other languages, and time zones by name, as the words and offsets that strptime knows."""

import re
from collections.abc import Collection

from tiny_context.tables.readings import VALUE

_MONTHS = {
    "Jan": "januar jänner janvier janv enero ene gennaio janeiro januari",
    "Feb": "februar février févr febrero febbraio fevereiro februari",
    "Mar": "märz mär mrz mars marzo março maart",
    "Apr": "avril avr abril abr aprile",
    "May": "mai mayo maggio maio mei",
    "Jun": "juni juin junio giugno junho",
    "Jul": "juli juillet juil julio luglio julho",
    "Aug": "août agosto ago augustus",
    "Sep": "septembre septiembre settembre setembro",
    "Oct": "oktober okt octobre octubre ottobre outubro",
    "Nov": "novembre noviembre novembro",
    "Dec": "dezember dez décembre déc diciembre dic dicembre dezembro",
}
_WORDS = {word: month for month, words in _MONTHS.items() for word in words.split()}
_WORDS |= {"est": "-0500", "edt": "-0400", "cdt": "-0500", "mst": "-0700", "mdt": "-0600", "pst": "-0800"}
_WORDS |= {"pdt": "-0700", "cet": "+0100", "cest": "+0200", "bst": "+0100", "jst": "+0900"}
_WORD = r"[^\W\d_]{3,}"


def in_english(values: Collection[str]) -> tuple[list[str], str]:
    """The values with such words replaced, and SQL over `VALUE` that does the same."""
    texts, sql = list(values), VALUE
    if not all(len(value) < 40 and value[:1].isdigit() for value in texts):
        return texts, sql
    words = {word.lower() for value in texts for word in re.findall(_WORD, value)}
    swaps = {word: _WORDS[word] for word in sorted(words & _WORDS.keys())}
    # CST is also China's time, unless it stands beside other American zones.
    if "cst" in words and any(offset.startswith("-") for offset in swaps.values()):
        swaps["cst"] = "-0600"
    for word, english in swaps.items():
        pattern = rf"(?i)([ .-])(?:de )?{word}\.?(?: de)?($|[ -])"
        texts = [re.sub(pattern, rf"\g<1>{english}\2", text) for text in texts]
        sql = rf"regexp_replace({sql}, '{pattern}', '\1{english}\2')"
    return texts, sql
