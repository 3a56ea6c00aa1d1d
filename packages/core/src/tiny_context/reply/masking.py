"""Masking credentials in text that nobody asked to see as it is. Every character keeps its place."""

import re
from functools import cache
from typing import Any

SECRET_WORD = (
    r"pass(?:w(?:or)?d|wort|phrase)(?:_confirmation)?|(?<![a-z])(?:pass|pwd|pw|psk)|secret(?:[ _-]?key(?:_base)?)?"
    r"|token|(?<!with)credentials?|(?:require|master)pass"
    r"|(?:api|access|account|private|auth|signing|encryption|master|licen[sc]e|shared|app|client)[ _-]?key(?:-data)?"
    r"|(?<![a-z])_?auth|signature|(?<=[?&])(?:sig|key)|session[_-]?id"
)
"""What ends the name of a setting or a column that holds a credential."""
_NAMED = rf"(?i:{SECRET_WORD})"
_ISSUED = (
    r"(?:AKIA|ASIA)[0-9A-Z]{16}|gh[pousr]_\w{30,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}"
    r"|[sr]k_(?:live|test)_\w{10,}|sk-(?=[\w-]*\d)[\w-]{20,}|AIza[\w-]{35}|ya29\.[\w-]{20,}|(?:npm|hf)_[A-Za-z0-9]{30,}"
    r"|pypi-[\w-]{50,}|SG\.[\w-]{16,}\.[\w-]{16,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|AGE-SECRET-KEY-\w+"
)
"""Tokens whose issuers give them a prefix."""
_NOT_A_REFERENCE = (
    r"(?![$<{%*\[(]|(?i:null|none|nil|true|false|undefined|redacted|bearer|basic|required)\b"
    r"|[~^]?\d+\.\d+\.\d|\.\.?/|/(?:home|root|usr|etc|var|run|opt|tmp)\b)"
)
"""Nor a version or a path."""
_QUOTED_VALUE = rf"""["']{_NOT_A_REFERENCE}((?=\S{{3}})[^"'\n\\]{{4,}})["']"""
_HAS_DIGIT = r"""(?=[^\s"']*\d)"""
_BARE_VALUE = r"""[^\s"'&,;<>)}\]\\]"""
_ALWAYS = (
    rf"""://[^\s/:@]*:{_NOT_A_REFERENCE}([^\s/]+|(?!\d+/)[^\s"']+)@(?=[\w\[])""",
    r"jdbc:oracle:\w+:\w+/([^\s@]+)@",
    rf"(?i:authorization)\\?[\"']?\s*[:=]\s*\\?[\"']?(?:[A-Za-z]+ )?"
    rf"{_NOT_A_REFERENCE}(?![a-z]+\b[ ,.])([\w.~+/=-]{{8,}})",
    r"\b(?:Bearer|bearer|Basic) ((?=[\w.~+/-]*[\d=_-])[\w.~+/=-]{8,})",
    rf"\b({_ISSUED})",
    r"hooks\.slack\.com/services/([\w/]+)",
    r"(?s)PRIVATE KEY(?: BLOCK)?-----((?:[A-Za-z0-9+/=\s]|\\n){16,})",
    r"(?m)^(?:\d+\t)?[ \t\"']*((?=\S*[a-z])(?=\S*[A-Z])[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?)(?:\\n)?[\"',+ ]*$",
    rf"""{_NAMED}\\?["']?\]?\s*(?::=|=>|[:=]|: ?&?(?:\Sstatic )?\w+ =)\s*[bru]?\\?["']"""
    rf"""{_NOT_A_REFERENCE}((?=\S{{3}})[^"'\n\\]{{4,}})\\?["']""",
    # A name and its value as two arguments, a default, a setter, or SQL.
    rf"""{_NAMED}(?:["'], ?| ?\|\| ?| ?\?\? ?|\()(?=["']{_HAS_DIGIT}){_QUOTED_VALUE}""",
    rf"(?:\bPASSWORD|(?i:identified by)) {_QUOTED_VALUE}",
    rf"""{_NAMED}["']?,?\s+["']?value["']?: *["']?{_NOT_A_REFERENCE}({_BARE_VALUE}{{4,}})""",
    rf"""{_NAMED}","value":{_QUOTED_VALUE}""",
    rf"""\b(?:[A-Z0-9_]*(?:PASSWORD|SECRET)_[A-Z]+|[A-Z0-9_]+_KEY) ?= ?["']?"""
    rf"""{_HAS_DIGIT}{_NOT_A_REFERENCE}([\w+/=-]{{8,}})""",
    rf"(?:\bmysql\w* [^\n]{{,120}}?(?<= )-p|\bsshpass -p ?){_NOT_A_REFERENCE}({_BARE_VALUE}{{4,}})",
    rf"{_NAMED}>{_NOT_A_REFERENCE}([^<\s]{{4,}})</",
    rf"""{_NAMED}["']\s+value=["']{_NOT_A_REFERENCE}([^"'\n]+)""",
    rf"(?<![\w-])--[\w-]*{_NAMED}[ =]{_NOT_A_REFERENCE}(?!-)({_BARE_VALUE}{{4,}})",
    rf" (?:-u|--user) [\w.-]+:{_NOT_A_REFERENCE}({_BARE_VALUE}+)",
    rf"\b(?=[A-Z0-9_]+=)[A-Z0-9_]*?{_NAMED}={_NOT_A_REFERENCE}(?![\w.]+[(\[])({_BARE_VALUE}{{4,}})",
)
_OUTSIDE_CODE = (
    rf"{_NAMED} ?= ?{_NOT_A_REFERENCE}(?!\d{{1,5}}\b(?![-.])|[A-Za-z_]+(?:\.[A-Za-z_.]+;|[\w.]*\())"
    rf"({_BARE_VALUE}{{3,}})",
    rf"(?m)(?i:passw(?:or)?d|passphrase|secret|key|_token|_pass)(?<!\bkey)(?<!\bKey): +{_NOT_A_REFERENCE}(\S{{4,}})$",
    rf"(?m)^[ \t]*\w*(?i:passphrase): +{_NOT_A_REFERENCE}(\S.{{3,}})$",
    rf"{_NAMED}s?: *(?:[>|][-+]?\n[ \t]+|\n[ \t]*- )[\"']?{_HAS_DIGIT}{_NOT_A_REFERENCE}({_BARE_VALUE}{{6,}})",
    # After a colon or a space, only what doesn't look like a word.
    rf"{_NAMED}(?::| is|)\**:?[ ]+[`*]*{_NOT_A_REFERENCE}((?=\S*[A-Za-z])(?=\S*\d){_BARE_VALUE}{{6,}})",
    r"(?i:cookie): ([^\n\"]*=[^\n\"]+)",
    rf"(?m)^\"?[\w ]*{_NAMED}\"? VARCHAR: (.*)",
)
_SIGNS = (
    *("pass", "pw", "secret", "token", "key", "auth", "credential", "sig", "session", "cookie", "bearer", "basic"),
    *("://", " -u ", "--user", "psk", "mysql", "identified", "jdbc"),
)


@cache
def _rules(in_code: bool) -> list[re.Pattern[str]]:
    return list(map(re.compile, _ALWAYS if in_code else _ALWAYS + _OUTSIDE_CODE))


def masked(text: str, *, in_code: bool = False) -> str:
    """With each credential as asterisks. In code, `token = parse(text)` is none, so only literals count."""
    folded = text.lower()
    # Compiling the rules takes longer than most replies do.
    if not any(sign in folded for sign in _SIGNS) and not re.search(r"[\w+/-]{20}|eyJ", text):
        return text
    for rule in _rules(in_code):
        text = rule.sub(_starred, text)
    return text if in_code else _with_columns_masked(text)


def _starred(match: re.Match[str]) -> str:
    start, end = (offset - match.start() for offset in match.span(1))
    return match[0][:start] + re.sub(r"[^\n]", "*", match[1]) + match[0][end:]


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
    return [at for at, name in enumerate(names) if re.fullmatch(rf"[\w ]{{0,24}}{_NAMED}", name.strip(" \"'|*"))]


def _with_columns_masked(text: str) -> str:
    """In rows under a header such as `user | password`."""
    lines, separator, columns = text.split("\n"), "", list[int]()
    for at, line in enumerate(lines):
        if columns and separator in line:
            cells = enumerate(line.split(separator))
            lines[at] = separator.join("*" * len(cell) if index in columns else cell for index, cell in cells)
        elif separator := next((each for each in (" | ", "\t") if each in line), ""):
            columns = secret_columns(line.split(separator))
        else:
            columns = []
    return "\n".join(lines)
