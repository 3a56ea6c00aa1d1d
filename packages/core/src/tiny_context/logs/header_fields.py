"""Naming the parts of a plain line's header: host, process, thread, logger and request ID."""

import re

_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_RFC_5424 = re.compile(r"<\d+>\d +(?P<host>\S+) (?P<process>\S+) (?P<pid>\S+) (?P<message_id>\S+)")
_SYSLOG = re.compile(
    r"(?:(?P<host>[\w.@-]+) )?(?P<process>[^\s\[\]:]+(?: [^\s\[\]:]+){,3}(?=\[\d)|[^\s\[\]:]+)"
    r"(?:\[(?P<pid>\d+)\][^:]*)?:"
)
_OTHER_TIMES = re.compile(
    r"\S*\d{4}[-./]\d\d[-./]\d\d\S*|\b\d{9,}\b(?![\w.-])"
    r"|(?:[A-Z][a-z]{2} +\d+ )?(?<![\w:])\d\d:\d\d:\d\d(?![\w:])[.,\d]*"
    r"|(?<=\[)(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b[ \d]*(?=\])"
)
"""Some headers give the time a second time, or in a file's name."""
_PROCESS = re.compile(r"(?<!\S)(?P<process>[^\s\[\]:]+)\[(?P<pid>\d+)\]:\s*$")
_CODE = re.compile(r"[A-Z]{2,}-?\d{4,}|[0-9a-f]{32}\b.*|client .*")
"""An error's code, a user's ID or an address, which is none of these fields."""
_FIELDS = {
    "request_id": re.compile(
        rf"(?i:req(?:uest)?|trace|correlation)[_ -]?(?i:id)?[=:] ?([\w-]+)|\b(req[-_][\w-]+)|({_UUID})"
        r"|\[((?=\w*\d)(?=\w*[a-f])[0-9a-f]{8,32})\]"
    ),
    "logger": re.compile(r"(?<![\w/-])\[?([A-Za-z_][\w$-]*(?:(?:\.|::)[A-Za-z_][\w$]*)+)(?::\d+)?\]?(?=[\s:]|$)"),
    "pid": re.compile(r"\[(\d+)\]|\[ *#(\d+)\]|\[pid (\d+)[^\]]*\]|(?<![\w.:-])(\d+)(?:#\d+)?(?=[ :]|$)(?![^\[\]]*\])"),
    "thread": re.compile(r"\[[ :/]*([^\[\]]*(?:\[[^\]]*\][^\[\]]*)*?) *\]"),
}
_WORD = re.compile(r"[A-Za-z_][\w./-]*")


def header_fields(header: str, has_level: bool) -> dict[str, str]:
    """`header` is without its time and level. The result is shared, so it must not be changed."""
    whole = _RFC_5424.match(header)
    header = re.sub(r"^<\d+>", "", header).strip()
    if whole := whole or (None if has_level and "]:" not in header else _SYSLOG.fullmatch(header)):
        return {name: value for name, value in whole.groupdict().items() if value not in (None, "-")}
    header, fields = _OTHER_TIMES.sub(" ", header), {}
    if process := _PROCESS.search(header):
        return process.groupdict()
    for name, pattern in _FIELDS.items():
        for match in pattern.finditer(header):
            if re.search(r"\w", value := match[match.lastindex or 0]) and (
                name != "thread" or not _CODE.match(value.strip())
            ):
                fields[name] = value
                header = f"{header[: match.start()]} {header[match.end() :]}"
                break
    words = [word for word in _WORD.findall(re.sub(r"\[[^\]]*\]", " ", header)) if not _CODE.match(word)]
    if "logger" not in fields and words:
        fields["logger"] = words[-1]
    elif "logger" not in fields and "thread" in fields and not re.search(r"(?i)main|thread|pool|\d", fields["thread"]):
        fields["logger"] = fields.pop("thread")
    return fields
