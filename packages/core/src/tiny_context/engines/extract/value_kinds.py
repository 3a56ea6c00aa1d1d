"""Emails, URLs, dates and numbers, as they are written in running text."""

import re
from collections.abc import Callable, Iterator

Finder = Callable[[str], Iterator[tuple[int, int]]]
"""Yields the start and end of each value in a text."""

# Scripts that put spaces between words. In the others, a value may touch the words around it.
_LETTER = r"A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ"
_ALNUM = rf"0-9{_LETTER}"

_DOMAIN = rf"@(?:[{_ALNUM}][{_ALNUM}-]{{0,62}}\.){{1,8}}(?:xn--[a-z0-9-]+|[{_LETTER}]{{2,24}})(?![{_ALNUM}])"
_LOCAL_PART_BACKWARDS = rf"(?:[.']?[{_ALNUM}_%+-])*(?<=[{_ALNUM}_])"
_LONGEST_LOCAL_PART = 80
_NOT_DOMAINS = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".js", ".css")


def emails(text: str) -> Iterator[tuple[int, int]]:
    """Searching for the rare `@` and reading back from it is many times faster than trying every word."""
    local_part, credentials = re.compile(_LOCAL_PART_BACKWARDS), re.compile(r"://[^\s/,;|]*\Z")
    for domain in re.finditer(_DOMAIN, text):
        before = text[max(domain.start() - _LONGEST_LOCAL_PART, 0) : domain.start()]
        local = local_part.match(before[::-1])
        if local and not domain[0].endswith(_NOT_DOMAINS) and not credentials.search(before):
            follows_escape = before[-local.end() - 1 :].startswith(("\\n", "\\t", "\\r"))
            yield domain.start() - local.end() + follows_escape, domain.end()


_URL = (
    rf"(?i)(?<![{_ALNUM}@/])(?:[a-z][a-z0-9+]{{1,15}}://|www\.(?=[\w-]+\.\w))"
    r"""(?:[^\s,;<>"`|\\\]“”‘«»…\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f]++"""
    r"|[,;](?!https?://)|\](?![(\[]\D))++"
)
_CLOSERS = {")": "(", "]": "[", "}": "{"}


def urls(text: str, stop_at: str = "") -> Iterator[tuple[int, int]]:
    pattern, position = re.compile(_URL), 0
    while match := pattern.search(text, position):
        start, url = match.start(), match[0]
        if stop_at and not _is_quoted(text, start):
            url = url.partition(stop_at)[0]
        url = _without_punctuation(url, text[start - 1 : start])
        position = start + max(len(url), 1)
        if re.search(r"(?i)(?://|www\.).*\w", url):
            yield start, position


def _without_punctuation(url: str, opener: str) -> str:
    """A bracket belongs to a URL only if it opened there too."""
    if opener == "'":
        url = url.partition("'")[0]
    depths = dict.fromkeys(_CLOSERS.values(), 0)
    for bracket in re.finditer(r"[()\[\]{}]", url):
        family = _CLOSERS.get(bracket[0], bracket[0])
        depths[family] += -1 if bracket[0] in _CLOSERS else 1
        if depths[family] < 0:
            url = url[: bracket.start()]
            break
    return url.rstrip(".,;:!?'’*([{" + (opener if opener in "_~" else ""))


def _is_quoted(text: str, offset: int) -> bool:
    line_start = text.rfind("\n", max(offset - 10_000, 0), offset) + 1 or max(offset - 10_000, 0)
    return text.count('"', line_start, offset) % 2 == 1


_MONTH_NAMES = (
    "january february march april may june july august september october november december "
    "januar februar märz mai juni juli oktober dezember janvier février mars avril juin juillet août septembre octobre "
    "novembre décembre enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre "
    "gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre janeiro fevereiro março maio junho julho "
    "setembro outubro novembro dezembro januari februari maart mei augustus"
)
_MONTH = rf"(?:(?i:{'|'.join(_MONTH_NAMES.split())})|(?i:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?)"
_DAY, _MONTH_NUMBER, _YEAR = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:1[0-2]|0?[1-9])", r"(?:1[5-9]|2[01])\d\d"
_ORDINAL_DAY = rf"{_DAY}(?:st|nd|rd|th|er)?"
_GAP = r"(?:[ \u00a0]{1,2}|[ ]?\n)"
_TIME = r"T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?"
_NUMERIC_DATE = rf"""
    {_YEAR}(?P<ymd>[-/.]){_MONTH_NUMBER}(?P=ymd){_DAY}(?:{_TIME})?
  | (?:{_DAY}(?P<dmy>[-/.]){_MONTH_NUMBER}(?P=dmy)|{_MONTH_NUMBER}(?P<mdy>[-/.]){_DAY}(?P=mdy)){_YEAR}
  | (?:{_DAY}/{_MONTH_NUMBER}|{_MONTH_NUMBER}/{_DAY})/\d\d(?!/)
"""
# The two lookaheads only save time: they turn most words and numbers away before any alternative is tried.
_DATE = rf"""(?x)(?<![{_ALNUM}])(?:
    (?=\d{{1,4}}[^\d,])(?<!\d\.)(?:
        (?:{_NUMERIC_DATE})
      | {_YEAR}[ ]?[年년][ ]?{_MONTH_NUMBER}[ ]?[月월](?:[ ]?{_DAY}[ ]?[日일号])?
      | {_DAY}(?P<named>[-/]){_MONTH}(?P=named)(?:{_YEAR}|\d\d)
      | {_ORDINAL_DAY}\.?{_GAP}(?:(?:day[ ]of|of|de){_GAP})?{_MONTH},?{_GAP}(?:de{_GAP})?{_YEAR}
      | {_ORDINAL_DAY}[ ](?:of[ ])?(?=[A-Z]){_MONTH}(?<!\.)(?![{_LETTER}])
    )
  | (?=[ADEFGJLMNOSadefgjlmnos][{_LETTER}]{{2,9}}+[.,]{{0,2}}\s{{1,2}}\d)(?:
        {_MONTH}{_GAP}{_ORDINAL_DAY}(?:,?{_GAP}|,){_YEAR}
      | (?=[A-Z]){_MONTH},?{_GAP}{_YEAR}
      | (?=[A-Z]){_MONTH}[ ]{{1,2}}{_ORDINAL_DAY}(?![{_LETTER}%]|[,:]\d)
    )
)(?!\d|\.\d)"""


def dates(text: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in re.finditer(_DATE, text))


_CURRENCY = "$€£¥₹"
_CURRENCY_AFTER = rf"[{_CURRENCY}](?!\d)|(?:EUR|USD|CHF|PLN|SEK|NOK|CZK|kr|zł|Kč|Ft|руб|euros?)\b"
# A plain space joins digits only in an amount, since it also parts one number from the next.
_NUMBER = rf"""(?x)(?=[-+−.\d{_CURRENCY}])(?<![{_ALNUM}_])(?:
    \d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?!\d) | [0-9a-f]{{8}}(?:-[0-9a-f]{{4,12}}){{4}}
  | (?P<number>
        (?:(?<![-+%)])[-+−])?(?:[{_CURRENCY}][-−]?)?
        (?: [1-9]\d{{0,2}}(?:(?:,\d\d)*(?:,\d{{3}})+|(?:['’\u00a0\u202f\u2009]\d{{3}})+)(?!\d)(?:\.\d+|,\d\d?(?![\d,]))?
          | (?<!\d[ ])[1-9]\d{{0,2}}(?:[ ]\d{{3}})+(?:[.,]\d\d?(?!\d|[.,]\d)|(?=[ \u00a0]?(?:{_CURRENCY_AFTER})))
          | (?<![\d)][ ])(?:[1-9]\d{{0,2}}(?:[ ]\d{{3}})*[ ]000)(?![ ]?\d)
          | (?<=[{_CURRENCY}])[1-9]\d{{0,2}}(?:[ ]\d{{3}})+(?![ ]?\d)
          | [1-9]\d{{0,2}}(?:(?:\.\d{{3}})+,\d+|(?:\.\d{{3}}){{2,}}(?!\.?\d))
          | (?<!\d,)\d+,\d\d?(?!\d|[.,]\d)
          | (?<!\d\.)\d++(?:\.\d++)?+(?!\.\d)
          | (?<![.)])\.\d++(?!\.\d)
        )
        (?:[eE][-+]?\d+)?%?
    )(?![{_LETTER}]+\d)
  | \d[{_ALNUM}]*(?:\.\d+)*
)"""


def numbers(text: str, stop_at: str = "") -> Iterator[tuple[int, int]]:
    """Not the digits of a date, a time, a version, an address or an identifier such as `A4`."""
    later_dates, date = dates(text), (0, 0)
    for match in re.finditer(_NUMBER, text):
        start, end = match.span()
        while date[1] <= start:
            date = next(later_dates, (len(text), len(text)))
        if not match["number"] or date[0] <= start:
            continue
        if stop_at and stop_at in match[0] and not _is_quoted(text, start):
            for cell in re.compile(f"[^{stop_at}]+").finditer(text, start, end):
                yield cell.span()
        elif text[start - 1 : start] == "(" and text[end : end + 1] == ")":
            # Accounts write a negative amount in brackets.
            yield start - 1, end + 1
        else:
            yield start, end


def finder_for(kind: str, separator: str = "") -> Finder:
    """`separator` parts one cell from the next, so that no value runs across it unless it is quoted."""
    finders: dict[str, Finder] = {
        "emails": emails,
        "urls": lambda text: urls(text, separator),
        "dates": dates,
        "numbers": lambda text: numbers(text, separator),
    }
    return finders[kind]
