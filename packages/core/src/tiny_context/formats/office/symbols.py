"""Characters typed in symbol fonts, as the Unicode characters that they look like."""

_SYMBOL_RUNS = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
    0xF1: "⟩∫",
}
_WINGDINGS_RUNS = {
    0x20: " ✏✂✁",
    0x28: "☎✆✉✉",
    0x36: "⌛⌨",
    0x3E: "✇✍✍✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐⚑✈☼💧❄",
    0x6C: "●❍■□☐❑❒⬧⧫◆❖⬥☒",
    0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
    0x9E: "·•▪○○○◉◎○▪☐",
    0xAB: "★",
    0xD8: "➢",
    0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳",
    0xFB: "✗✓☒☑",
}
_WINGDINGS_2_RUNS = {0x4F: "✗✓☒☑☒☒", 0x97: "•●○", 0xA2: "■☐"}
_WEBDINGS_RUNS = {0x61: "✓", 0x63: "☐", 0x72: "✗"}

_WORDPERFECT_RUNS = {0x20: " ●○■•∗¶§¡¿«»£¥₧ƒªº½¼¢²ⁿ®©¤¾³‛’‘‟”“–—‹›○□†‡™℠℞●◦■▪□▫‒ﬀﬃﬄﬁﬂ…$"}
# Unicode's block of dingbats is in this font's order, but for the few that it had elsewhere already.
_ZAPF_RUNS = {
    0x20: " " + "".join(map(chr, range(0x2701, 0x275F))),
    0x25: "☎",
    0x2A: "☛☞",
    0x48: "★",
    0x6C: "●",
    0x6E: "■",
}
_ZAPF_RUNS |= {0x73: "▲▼◆", 0x77: "◗", 0xA8: "♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩❶❷❸❹❺❻❼❽❾❿", 0xD4: "➔→↔↕"}
_UNMAPPED = ("Wingdings 3", "MT Extra", "Marlett", "WP MathA", "WP MathB", "WP IconicSymbolsA", "WP IconicSymbolsB")

_FONTS = {
    font: {first + index: character for first, run in runs.items() for index, character in enumerate(run)}
    for font, runs in {
        **dict.fromkeys(["Symbol", "SymbolMT", "Symbol MT"], _SYMBOL_RUNS),
        "Wingdings": _WINGDINGS_RUNS,
        "Wingdings 2": _WINGDINGS_2_RUNS,
        "WP TypographicSymbols": _WORDPERFECT_RUNS,
        **dict.fromkeys(["ZapfDingbats", "Zapf Dingbats", "ITC Zapf Dingbats", "Monotype Sorts"], _ZAPF_RUNS),
        **{font: {0x20: " "} for font in _UNMAPPED},
        "Webdings": _WEBDINGS_RUNS,
    }.items()
}
SYMBOL_FONTS = frozenset(_FONTS)
PRIVATE_CODES = range(0xF000, 0xF100)
"""Where Office keeps the 256 characters of whichever symbol font is in use."""
_UNKNOWN = "◆"


def from_symbol_font(text: str, font: str | None) -> str:
    """A dingbat with no known counterpart becomes a plain diamond."""
    glyphs = _FONTS.get(font or "")
    shown = []
    for character in text:
        code = ord(character)
        if code in PRIVATE_CODES or (glyphs is not None and 0x20 <= code <= 0xFF):
            code &= 0xFF
            character = chr(code) if glyphs is None else glyphs.get(code, _UNKNOWN)
        shown.append(character)
    return "".join(shown)


def bullet(character: str, font: str | None, depth: int) -> str:
    """A bullet shows its depth, unless it means something, as a box or a tick does."""
    shown = from_symbol_font(character, font)
    return shown if shown in tuple("☐☑☒✓✔✗") or len(shown.strip()) > 1 else "•◦▪"[depth % 3]
