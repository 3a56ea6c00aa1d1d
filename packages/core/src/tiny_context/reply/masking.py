"""Masking credentials in text that nobody asked to see as it is. Every character keeps its place."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from operator import methodcaller
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from tiny_context.model.document import Document

SECRET_WORD = (
    r"(?:pass(?:w(?:or)?d|wort|phrase)(?:_confirmation)?|(?<![a-z])(?:pass|pwd|pw|psk)|secret(?:[ _-]?key(?:_base)?)?"
    r"|token|(?<!with)credentials?|(?:require|master)pass"
    r"|(?:api|access|account|private|auth|signing|encryption|master|licen[sc]e|shared|app|client)[ _-]?key(?:-data)?"
    r"|(?<![a-z])_?auth|signature|(?<=[?&])(?:sig|key)|session[_-]?id|authentication_string)"
    r"(?:[ _-]?(?:hash(?:ed)?|digest|salt|enc(?:rypted)?|b?crypt(?:ed)?|md5|sha\d*|(?:plain|clear)(?:text)?))?"
)
"""What ends the name of a setting or a column that holds a credential."""
_NAMED = rf"(?i:{SECRET_WORD})"
_NAME_STARTS = (
    "pass|pw|psk|secret|token|credential|requirepass|master|api|acc|private|auth|_auth|sig|encryption|licen|shared|app"
    "|client|key|session"
)
_ISSUED = (
    r"(?:AKIA|ASIA)[0-9A-Z]{16}|gh[pousr]_\w{30,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}"
    r"|[sr]k_(?:live|test)_\w{10,}|sk-(?=[\w-]*\d)[\w-]{20,}|AIza[\w-]{35}|ya29\.[\w-]{20,}|(?:npm|hf)_[A-Za-z0-9]{30,}"
    r"|pypi-[\w-]{50,}|SG\.[\w-]{16,}\.[\w-]{16,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|AGE-SECRET-KEY-\w+"
)
"""Tokens whose issuers give them a prefix."""
_ISSUED_STARTS = (
    "akia|asia|ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|xox|sk_|rk_|sk-|aiza|ya29.|npm_|hf_|pypi-|sg.|eyj|age-secret"
)
_NOT_A_REFERENCE = (
    r"(?![$<{%*\[(]|(?i:null|none|nil|true|false|undefined|redacted|bearer|basic|required)\b"
    r"|[~^]?\d+\.\d+\.\d|\.\.?/|/(?:home|root|usr|etc|var|run|opt|tmp)\b)"
)
"""Nor a version or a path."""
_QUOTED_VALUE = rf"""["']{_NOT_A_REFERENCE}((?=\S{{3}})[^"'\n\\]{{4,}})["']"""
_HAS_DIGIT = r"""(?=[^\s"']*\d)"""
_BARE_VALUE = r"""[^\s"'&,;<>)}\]\\]"""
_DEFAULT_SIGN = r"(?::[-=]?+|(?<=[A-Z])[-=]|, ?)"
_DEFAULT = rf"""["']?(?![?+]|\d+:\d+\}})(?:(?=\$[^{{A-Za-z_])|{_NOT_A_REFERENCE})([^}}\n]+?)["']?\}}"""
_VARIABLE = rf"\$\{{(?:(?:oc\.)?env[:.]|sys:)?+(?!(?:ssm|self|opt|vault|file):)[\w.-]+?{_DEFAULT_SIGN}"
"""Up to its default, as in `${PASSWORD:-`. In `${env:PASSWORD}` the colon comes before the name."""


class _Rule(NamedTuple):
    """Group 1 of `pattern` is a credential. It is tried only where `starts` or `holds` is found, for speed."""

    pattern: str
    starts: str = ""
    """Each way in which a match can start, in lower case and between bars."""
    holds: str = ""
    """Or else text that a match must hold, in lower case."""


def _after_name(pattern: str) -> _Rule:
    return _Rule(_NAMED + pattern, _NAME_STARTS)


_ALWAYS = (
    _Rule(rf"""://[^\s/:@]*:{_NOT_A_REFERENCE}([^\s/]+|(?!\d+/)[^\s"']+)@(?=[\w\[])""", holds="@"),
    _Rule(r"jdbc:oracle:\w+:\w+/([^\s@]+)@", "jdbc:"),
    _Rule(
        rf"(?i:authorization)\\?[\"']?\s*[:=]\s*\\?[\"']?(?:[A-Za-z]+ )?"
        rf"{_NOT_A_REFERENCE}(?![a-z]+\b[ ,.])([\w.~+/=-]{{8,}})",
        "authorization",
    ),
    _Rule(r"\b(?:Bearer|bearer|Basic) ((?=[\w.~+/-]*[\d=_-])[\w.~+/=-]{8,})", "bearer |basic "),
    _Rule(rf"\b({_ISSUED})", _ISSUED_STARTS),
    _Rule(r"hooks\.slack\.com/services/([\w/]+)", "hooks.slack"),
    _Rule(r"(?s)PRIVATE KEY(?: BLOCK)?-----((?:[A-Za-z0-9+/=\s]|\\n){16,})", "private key"),
    _Rule(
        r"(?m)^(?:\d+\t)?[ \t\"']*+(?=[A-Za-z0-9+/]{64})"
        r"((?=\S*[a-z])(?=\S*[A-Z])[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?)(?:\\n)?[\"',+ ]*$"
    ),
    # Password hashes.
    _Rule(r"\$(?:2[abxy]|[156yPH]|apr1|argon2\w+|scrypt|pbkdf2[\w-]*)\$([\w./$=,+-]{20,})", holds="$"),
    _Rule(r"pbkdf2_\w+\$([\w./$=+-]{20,})", "pbkdf2_"),
    # A variable's default, where the variable, its setting or its place in a URL tells of a credential.
    _Rule(rf"\$\{{[\w.:-]{{0,80}}?{_NAMED}{_DEFAULT_SIGN}(?:{_VARIABLE})*{_DEFAULT}", "${"),
    _after_name(rf"""["']?(?: *[:=>] *|["']?,?\s+value[:=] *| +)["']?(?:{_VARIABLE})+{_DEFAULT}"""),
    _Rule(rf"(?:://(?:[^\s/:@]|\$\{{[^}}\s]*\}})*:(?=\S*\}}@)|Bearer )(?:{_VARIABLE})+{_DEFAULT}", "://|bearer $"),
    _after_name(rf"[^\n|]{{0,80}}\| *(?:default|d)[( ] *{_QUOTED_VALUE}"),
    _after_name(
        rf"""\\?["']?\]?\s*(?::=|=>|[:=]|: ?&?(?:\Sstatic )?\w+ =)\s*[bru]?\\?["']"""
        rf"""{_NOT_A_REFERENCE}((?=\S{{3}})[^"'\n\\]{{4,}})\\?["']"""
    ),
    # A name and its value as two arguments, a default, a setter, or SQL.
    _after_name(
        rf"""(?:["'], ?|["')\]]* ?(?:\|\||\?[?:]|\bor) ?|["']\) ?\{{ ?|\()(?=["']{_HAS_DIGIT}){_QUOTED_VALUE}"""
    ),
    _Rule(rf"(?:\bPASSWORD|(?i:identified by)) {_QUOTED_VALUE}", "password |identified by"),
    _after_name(rf"""["']?,?\s+["']?value["']?: *["']?{_NOT_A_REFERENCE}({_BARE_VALUE}{{4,}})"""),
    _after_name(rf"""","value":{_QUOTED_VALUE}"""),
    _Rule(
        rf"""(?:(?:PASSWORD|SECRET)_[A-Z]+|(?<=[A-Z0-9_])_KEY) ?= ?["']?"""
        rf"{_HAS_DIGIT}{_NOT_A_REFERENCE}([\w+/=-]{{8,}})",
        "password_|secret_|_key",
    ),
    _Rule(
        rf"(?:\bmysql\w* [^\n]{{,120}}?(?<= )-p|\bsshpass -p ?){_NOT_A_REFERENCE}({_BARE_VALUE}{{4,}})", "mysql|sshpass"
    ),
    _after_name(rf">{_NOT_A_REFERENCE}([^<\s]{{4,}})</"),
    _after_name(rf"""["']\s+value=["']{_NOT_A_REFERENCE}([^"'\n]+)"""),
    _Rule(rf"--(?<![\w-]--)[\w-]*{_NAMED}[ =]{_NOT_A_REFERENCE}(?!-)({_BARE_VALUE}{{4,}})", holds="--"),
    _Rule(rf" (?:-u|--user) [\w.-]+:{_NOT_A_REFERENCE}({_BARE_VALUE}+)", " -u | --user "),
    _Rule(rf"(?=[A-Z0-9_]+=){_NAMED}={_NOT_A_REFERENCE}(?![\w.]+[(\[])({_BARE_VALUE}{{4,}})", _NAME_STARTS),
)
_OUTSIDE_CODE = (
    _after_name(
        rf" ?= ?{_NOT_A_REFERENCE}(?!\d{{1,5}}\b(?![-.])|[A-Za-z_]++(?:\.[A-Za-z_.]+;|[\w.]*\())({_BARE_VALUE}{{3,}})"
    ),
    _Rule(
        r"(?m)(?i:passw(?:or)?d|passphrase|secret|key|_token|_pass)(?<!\bkey)(?<!\bKey)"
        rf": +{_NOT_A_REFERENCE}(\S{{4,}})$",
        "pass|secret:|key:|_token:|_pass:",
    ),
    _Rule(rf"(?m)^[ \t]*\w*(?i:passphrase): +{_NOT_A_REFERENCE}(\S.{{3,}})$", holds="passphrase:"),
    _after_name(rf"s?: *(?:[>|][-+]?\n[ \t]+|\n[ \t]*- )[\"']?{_HAS_DIGIT}{_NOT_A_REFERENCE}({_BARE_VALUE}{{6,}})"),
    # After a colon or a space, only what doesn't look like a word.
    _after_name(rf"(?::| is|)\**:?[ ]+[`*]*{_NOT_A_REFERENCE}((?=\S*[A-Za-z])(?=\S*\d){_BARE_VALUE}{{6,}})"),
    _Rule(r"(?i:cookie): ([^\n\"]*=[^\n\"]+)", "cookie:"),
    _Rule(r"\((?i:cookie)\)=(\S+)", "(cookie)="),
    _Rule(rf"(?m)^\"?[\w ]*{_NAMED}\"? VARCHAR: (.*)", holds=" varchar: "),
)
_SIGNS = (
    *("pass", "pw", "secret", "token", "key", "auth", "credential", "sig", "session", "cookie", "bearer", "basic"),
    *("://", " -u ", "--user", "psk", "mysql", "identified", "jdbc", "$"),
)
_compiled = cache(re.compile)
_split = cache(methodcaller("split", "|"))


def masked(text: str, *, in_code: bool = False) -> str:
    """With each credential as asterisks. In code, `token = parse(text)` is none, so only literals count."""
    # This is the one letter that grows in lower case.
    folded = text.replace("İ", "i").lower()
    if not any(map(folded.__contains__, _SIGNS)) and not re.search(r"[\w+/-]{20}|eyJ", text):
        return text
    names = [at for at in _places(folded, _NAME_STARTS) if _compiled(_NAMED).match(text, at)]
    for pattern, starts, holds in _ALWAYS if in_code else _ALWAYS + _OUTSIDE_CODE:
        if not starts and holds in folded:
            text = _starred(text, _compiled(pattern).finditer(text))
        elif starts and (places := names if starts is _NAME_STARTS else _places(folded, starts)):
            text = _starred(text, _matches_at(places, _compiled(pattern), text))
    return text if in_code or not names else _with_columns_masked(text, names)


def _places(text: str, starts: str) -> list[int]:
    places = []
    for start in filter(text.__contains__, _split(starts)):
        at = -1
        while (at := text.find(start, at + 1)) >= 0:
            places.append(at)
    return sorted(places)


def _matches_at(places: list[int], pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    end = 0
    for at in places:
        if at >= end and (match := pattern.match(text, at)):
            end = match.end()
            yield match


def _starred(text: str, matches: Iterable[re.Match[str]]) -> str:
    pieces, copied = [], 0
    for match in matches:
        pieces += [text[copied : match.start(1)], re.sub(r"[^\n]", "*", match[1])]
        copied = match.end(1)
    return "".join([*pieces, text[copied:]])


def masked_value(value: Any, name: str = "") -> Any:
    """A copy of a JSON value with its credentials masked. `name` is the key that holds it."""
    if isinstance(value, dict):
        # In a list of settings, the name is a value beside the credential.
        label = str(value.get("name") or value.get("key") or "")
        return {key: masked_value(item, label if key == "value" else str(key)) for key, item in value.items()}
    if isinstance(value, list):
        return [masked_value(item, name.removesuffix("s")) for item in value]
    if not isinstance(value, str):
        return value
    is_named = re.search(f"{_NAMED}$", name) and re.match(_NOT_A_REFERENCE, value)
    return "*" * len(value) if is_named else masked(value)


def secret_columns(names: list[str]) -> list[int]:
    return [at for at, name in enumerate(names) if re.fullmatch(rf"[\w .-]{{0,24}}{_NAMED}", name.strip(" \"'|*"))]


def masked_part(part: "Document", *, in_code: bool) -> str:
    """A document's text. Each table is masked under its own header, which may be no part of the text."""
    header = "\t".join(part.column_names) + "\n"
    edges = sorted({0, *(table.start for table in part.tables), len(part.text)})
    return "".join(masked(header + part.text[a:b], in_code=in_code)[len(header) :] for a, b in pairwise(edges))


def _separator_of(header: str) -> str:
    if header.lstrip().startswith("|"):
        return "|"
    return next((each for each in (" | ", "\t") if each in header), "")


def _blanked(cell: str) -> str:
    """Less its padding. The rule under a Markdown table's header stays."""
    value = cell.strip()
    return cell.replace(value, "*" * len(value)) if value.strip(":-") else cell


def _with_columns_masked(text: str, names: list[int]) -> str:
    """In rows under a header such as `user | password`. Only a line with one of `names` in it can be such a header."""
    naming = set(accumulate(text.count("\n", start, end) for start, end in pairwise([0, *names])))
    lines, separator, columns = text.split("\n"), "", set[int]()
    for at, line in enumerate(lines):
        if columns and separator in line:
            cells = line.split(separator)
            lines[at] = separator.join(_blanked(cell) if index in columns else cell for index, cell in enumerate(cells))
            # The next sheet's header may follow with no gap.
            columns.update(secret_columns(cells) if at in naming else ())
        elif at in naming and (separator := _separator_of(line)):
            columns = set(secret_columns(line.split(separator)))
        else:
            columns = set()
    return "\n".join(lines)
