"""What a code cell printed, returned, displayed or raised."""

import json
import re
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from tiny_context.formats.html import HTML
from tiny_context.model.document import PICTURE_MARK
from tiny_context.reply.phrases import one_line
from tiny_context.sources.source import Source

_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)")
_EMBEDDED_DATA = re.compile(r"(data:[\w/+.-]+;base64,)[\w+/=]{64,}")
_EXECUTION_COUNT = re.compile(r"(?<=<ipython-input)-\d+-\w+|(?<=Cell In) ?\[\d+\]|(?<=ipykernel)_\d+[/\\]\d+\.py")
"""In the name that a traceback or a warning gives to a cell."""
_STAND_IN = re.compile(r"<[\w.]+(?: object)?(?: at 0x\w+)?>|<Figure size .*>")
"""The plain text of an object that has only a richer form."""
_VERSION_3_TYPES = {"text": "text/plain", "html": "text/html", "latex": "text/latex", "json": "application/json"}
_VERSION_3_TYPES |= {name: f"image/{name}" for name in ("png", "jpeg", "svg")}
_PICTURE_TYPES = ("image/", "application/pdf")


class Output(NamedTuple):
    label: str
    text: str = ""
    is_error: bool = False


def joined(text: Any) -> str:
    """A notebook stores text whole, or as a list of lines."""
    return "".join(text) if isinstance(text, list) else text or ""


def bitmap_in(output: dict[str, Any]) -> str:
    """In base64. Empty if it has none."""
    forms = output.get("data") or {kind: output.get(key) for key, kind in _VERSION_3_TYPES.items()}
    return joined(forms.get("image/png") or forms.get("image/jpeg") or forms.get("image/gif"))


class Outputs:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.unshown: list[str] = []
        """A checksum of each picture, and of each output that has no text."""

    def read(self, outputs: list[dict[str, Any]], place: str) -> Iterator[Output]:
        # A stream is stored in as many pieces as it was flushed in.
        for stream, group in groupby(outputs, key=_stream_of):
            if stream:
                text = _as_displayed("".join(joined(each.get("text")) for each in group))
                yield (
                    Output("[stderr]", _EXECUTION_COUNT.sub("", text))
                    if stream == "stderr"
                    else Output("[output]", text)
                )
                continue
            for output in group:
                yield _error(output) if "ename" in output else self._displayed(output, place)

    def without_embedded_data(self, text: str, place: str) -> str:
        def shorten(data: re.Match[str]) -> str:
            self.record(data[0], place)
            return data[1] + "…"

        return _EMBEDDED_DATA.sub(shorten, text)

    def record(self, content: object, place: str) -> None:
        self.unshown.append(f"{zlib.crc32(ascii(content).encode())}\t{place}")

    def _displayed(self, output: dict[str, Any], place: str) -> Output:
        forms = output.get("data") or {kind: output[key] for key, kind in _VERSION_3_TYPES.items() if key in output}
        text = _as_displayed(joined(forms.get("text/markdown") or forms.get("text/plain")))
        if _STAND_IN.fullmatch(text):
            text = ""
        if pictures := [kind for kind in forms if kind.startswith(_PICTURE_TYPES)]:
            self.record(["".join(joined(forms[kind]).split()) for kind in pictures], place)
            return Output(PICTURE_MARK, text)
        if text := text or self._rich_text(forms):
            return Output("[output]", self.without_embedded_data(text, place))
        if others := [kind for kind in forms if kind != "text/plain"]:
            self.record([forms[kind] for kind in others], place)
            return Output(f"[output not shown: {', '.join(others)}]")
        return Output("[output]", joined(forms.get("text/plain")))

    def _rich_text(self, forms: dict[str, Any]) -> str:
        if "text/html" in forms and HTML.document:
            page, source = joined(forms["text/html"]).encode("utf-8", "replace"), self._source
            inner = Source("output.html", source.path, source.stamp._replace(size=len(page)), source.formats, page)
            inner.given_encoding = "utf-8"
            if text := HTML.document(inner).text.strip():
                return text
        if "application/json" in forms:
            return json.dumps(forms["application/json"], ensure_ascii=False, default=str)
        return joined(forms.get("text/latex"))


def _stream_of(output: dict[str, Any]) -> str:
    return output.get("name", output.get("stream", "stdout")) if output.get("output_type") == "stream" else ""


def _error(output: dict[str, Any]) -> Output:
    summary = one_line(_as_displayed(f"{output['ename']}: {output.get('evalue', '')}"), 300)
    traceback = _as_displayed("\n".join(output.get("traceback") or [output.get("evalue", "")]))
    return Output(f"[error] {summary}", _EXECUTION_COUNT.sub("", re.sub(r"\A-{20,}\n", "", traceback)), is_error=True)


def _as_displayed(text: str) -> str:
    """Without colour codes, and with only the last state of a line that was redrawn, as a progress bar is."""
    lines = _TERMINAL_CODE.sub("", text).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2].replace("\b", "").rstrip() for line in lines).strip("\n")
