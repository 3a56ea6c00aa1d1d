"""Whether a prompt asks about what a file holds, as opposed to naming it for some other reason."""

from __future__ import annotations

import re

FILE = "\0"
"""Stands for each file's name in the prompt."""

_CLAUSE_END = r"(?i)(?<=[.?!;？。])\s+|\n|,\s+|(?<!\s)\s+(?:but|then|and then)\s+"
_FORBIDS = (
    r"(?i)\b(?:do(?:es)? ?n[o'’]t|never|without|must ?n[o'’]t|should ?n[o'’]t|no need to|avoid|not to|stop)\b"
    r"(?: \w+){0,3}? (?:read|open|look|peek|touch|print|show|cat|inspect|access|view|load|quot|us(?:e|ing)\b)"
    r"|\b(?:ignore|skip|leave|stay out of|keep out of) (?:the file )?\0|off.limits|\bnicht (?:lesen|öffnen)|\0 nicht\b"
)
_HANDLES = (
    r"(?i)\b(?:delete|remove|rm|rename|move|mv|copy|cp|commit|stage|untrack|push|upload|download|attach|send|e?mail|zip"
    r"|unzip|untar|unpack|compress|archive|back ?up|chmod|chown|truncate|rotate|create|touch|overwrite|encrypt"
    r"|exclude|add|(?:git)?ignore|lösche|supprime|borra|elimina|sign|share|forward|fax)(?: \S+){0,4}? ?\0"
    r"|(?:\b(?:to|into)|>) \0\W*$(?<!\?)"
    r"|\bextract (?:the archive )?\0"
    r"|\0[^\0]*(?:gitignore|\b(?:exists?|tracked|committed|deleted|removed|renamed|moved)\b)"
)
_ASKS = (
    r"(?i)[?？¿吗]|请问|什么|多少|\b(?:what|whats|why|who|whom|whose|when|where|which|how|whether|summar\w+|explain"
    r"|describe|review|analy\w+|read|skim|check|look|see|find|search|list|show|tell|give|count|total|sum|average"
    r"|compare|diff\w*|extract|quote|outline|overview|gist|tl;?dr|according|based on|investigate|debug|diagnose|trace"
    r"|translate|go (?:through|over)|understand|errors|failures"
    r"|wie|warum|welche\w*|fasse|quel\w*|combien|pourquoi|résume\w*|qué|cuál\w*)\b"
)
_TELLS = (
    r"(?i)\b(?:i|we|you|it|is|are|was|were|has|have|will|should|must|let'?s|please|thanks|fix|update|edit|write|change"
    r"|run|use|make|save|put|set|keep|append|replace|format|convert|export|generate|install|open|close|clean|git"
    r"|looks|seems)\b"
)
"""A prompt with none of these is a bare topic, as typed into a search box: `notice period in contract.pdf`."""


def files_asked_about(prompt: str) -> list[bool]:
    """For each `FILE` in the prompt, in order."""
    clauses = re.split(_CLAUSE_END, prompt)
    forbidding = [bool(re.search(_FORBIDS, clause)) for clause in clauses]
    # "Don't open it" names no file, so it holds for them all.
    if any(forbids and FILE not in clause for clause, forbids in zip(clauses, forbidding, strict=True)):
        return [False] * prompt.count(FILE)
    is_open = [not forbids and not _only_handles(clause) for clause, forbids in zip(clauses, forbidding, strict=True)]
    asks = any(re.search(_ASKS, clause) for clause, counts in zip(clauses, is_open, strict=True) if counts)
    last = next(clause for clause in reversed(clauses) if FILE in clause)
    asks = asks or (not re.search(_TELLS, last) and bool(re.search(r"\w{3}", last)))
    return [asks and counts for clause, counts in zip(clauses, is_open, strict=True) for _ in range(clause.count(FILE))]


def _only_handles(clause: str) -> bool:
    """Whether it moves, deletes or writes a file. "Summarise it and delete a.log" asks nothing of a.log."""
    handled = re.search(_HANDLES, clause)
    if not handled:
        return False
    if re.search(r"(?i)\bgit(?:ignore)?\b", clause):
        return True
    # In "what did we add to a.pdf" and "according to a.pdf" the verb is part of a question.
    return not re.search(
        r"(?i)\b(?:what|which|who|why|when|according|compared?|refers?|happened)\b", clause[: handled.end()]
    )
