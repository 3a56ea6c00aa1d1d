"""The prompt hook's decision. A prompt that asks about no file passes here."""

from __future__ import annotations

from tiny_context_hooks.intent import FILE, files_asked_about
from tiny_context_hooks.mentions import mentions_in
from tiny_context_hooks.protocol import Event


def respond(event: Event) -> dict[str, str] | None:
    if event.name != "UserPromptSubmit":
        return None
    named, question = mentions_in(event.payload["prompt"], event)
    asked = list(zip(named, files_asked_about(question), strict=True)) if named else []
    paths = [path for path in dict.fromkeys(named) if (path, True) in asked]
    if not paths:
        return None
    from tiny_context_hooks.passages import context_about

    text = context_about(event, paths, question.replace(FILE, " "))
    return {"additionalContext": text} if text else None
