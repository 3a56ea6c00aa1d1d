"""Whether an edit changes a number, a date, a party or a negation: what a contract's reader must see first."""

import re
from typing import Literal

from tiny_context.engines.diff.alignment import Gap
from tiny_context.engines.diff.text.word_edits import is_whole_paragraphs
from tiny_context.engines.diff.text.words import Words, plain_letters

KeyTerm = Literal["number", "date", "party", "negation"]

_REACH = 6
"""Words on either side of an edit that may be part of the same amount, date or name."""
_LONGEST_SWAP = 12
"""Words. Nearly any longer edit of a contract names a party, and nearly any whole clause has a negation."""
_FIGURE = (
    r"\d(?:[\d.,]*\d)?|(?i:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twice|half"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion)\b"
)
_CURRENCY = r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD)\b"
_UNIT = (
    r"%|[kKmM]\b|(?i:(?:(?:business|working|calendar)\s+)?"
    r"(?:minute|hour|day|week|month|quarter|year|dollar|euro|pound|per\s?cent)s?)\b"
)
_NUMBER = re.compile(rf"(?:(?:{_CURRENCY})\s*)?(?:(?<!\w)[-−])?\b(?:{_FIGURE})(?:\)?[\s-]*(?:{_UNIT}|{_CURRENCY}))?")
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?"
    r"|(?:Nov|Dec)(?:ember)?)\b"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_DATE = re.compile(
    rf"\b(?:(?:{_DAY}\s+(?:(?:day\s+)?of\s+)?{_MONTH}|{_MONTH}\.?\s+{_DAY})(?:,?\s+\d{{4}})?|{_MONTH},?\s+\d{{4}}"
    rf"|(?!May){_MONTH}|\d{{4}}-\d\d-\d\d|\d\d?[./]\d\d?[./](?:19|20)\d\d|\d\d?/\d\d?/\d\d\b"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"
)
_REFERENCE = re.compile(
    r"(?i)(?:\b(?:section|clause|article|paragraph|schedule|exhibit|annex|appendix|chapter|part|page|table|figure)s?|§)"
    r"\s*[A-Z]?[.\d]*\d(?:(?: ?\([^()]*\))?(?:,|,? and|,? or) \d+\.\d+\b(?! ?%))*"
    r"|://\S+|\]\([^\s)]*|\[\^\w+\]"
)
"""Digits that are no amount: cross-references, addresses and the marks of notes."""
_NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|neither|nor|none|nothing|without|unless|except|cannot|non(?=-)|\w+n't"
    r"|nicht|kein\w*|ohne|pas|sans|aucune?)\b"
)
_NEGATIVE_PREFIXES = ("un", "non", "in", "im", "ir", "il", "dis")
_ROLES = (
    "Customer Client Provider Supplier Vendor Contractor Consultant Company Buyer Seller Purchaser Licensor Licensee "
    "Landlord Tenant Lessor Lessee Lender Borrower Guarantor Employer Employee Discloser Recipient Controller Processor"
)
_COMPANY = (
    r"(?:(?:[A-Z][\w&'-]*|&),?\s+){1,5}"
    r"(?:Inc|Ltd|LLC|LLP|Limited(?!\s+[A-Z])|Corp|Corporation|GmbH|AG|[Pp]lc|PLC|B\.?V|S\.A)\b"
)
_DEFINED_PARTY = re.compile(rf"\b{_COMPANY}[^()\n]{{0,200}}\((?:the\s+)?\W*\"\W*([A-Z][\w ]{{1,30}})")


class KeyTerms:
    def __init__(self, old: Words, new: Words) -> None:
        self._old, self._new = old, new
        openings = (plain_letters(side.document.text[:20_000]) for side in (old, new))
        names = {*_ROLES.split(), *(name.strip() for text in openings for name in _DEFINED_PARTY.findall(text))}
        named = "|".join(re.escape(each) for name in sorted(names) for each in (name, name.upper()))
        self._party = re.compile(
            rf"\b(?:{_COMPANY}|(?:{named})\b|(?i:(?:either|each|neither|both|other|receiving|disclosing)\s+part(?:y|ies))\b)"
        )

    def changed_by(self, edit: Gap) -> list[KeyTerm]:
        before, after = self._terms(self._old, edit.old), self._terms(self._new, edit.new)
        kinds = [kind for kind in before if before[kind] != after[kind]]
        if "negation" not in kinds and _are_opposites(self._old.text(edit.old[:20]), self._new.text(edit.new[:20])):
            kinds.append("negation")
        if len(edit.old) + len(edit.new) <= _LONGEST_SWAP:
            return kinds
        side, words = (self._old, edit.old) if edit.old else (self._new, edit.new)
        is_whole = not (edit.old and edit.new) and is_whole_paragraphs(side, words)
        return [kind for kind in kinds if kind != "party" and not (kind == "negation" and is_whole)]

    def _terms(self, side: Words, words: range) -> dict[KeyTerm, list[str]]:
        """Those that the words are part of, or for no words, that span their place."""
        around = range(max(words.start - _REACH, 0), min(words.stop + _REACH, len(side)))
        text = plain_letters(side.text(around, without_labels=True))
        start, end = (
            len(plain_letters(side.text(range(around.start, edge), without_labels=True)))
            for edge in (words.start, words.stop)
        )

        def touched(pattern: re.Pattern[str], within: str) -> list[str]:
            found = (each[0] for each in pattern.finditer(within) if each.start() < end and start < each.end())
            return [" ".join(each.casefold().split()) for each in found]

        figures = _REFERENCE.sub(_blanked, text)
        return {
            "number": touched(_NUMBER, _DATE.sub(_blanked, figures)),
            "date": touched(_DATE, figures),
            "party": touched(self._party, text),
            "negation": ["not" if re.search("not$|n't$", each) else each for each in touched(_NEGATION, text)],
        }


def _blanked(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _are_opposites(before: str, after: str) -> bool:
    """As `limited` and `unlimited` are."""
    old, new = (set(re.findall(r"\w{4,}", text.casefold())) for text in (before, after))
    return any(
        prefix + word in others
        for words, others in ((old - new, new - old), (new - old, old - new))
        for word in words
        for prefix in _NEGATIVE_PREFIXES
    )
