"""Choosing the outline for a file. Each is imported only when it is needed."""

from tiny_context.logs.builds import steps
from tiny_context.model.outline import Outline
from tiny_context.sources.source import Source


def outline_of(source: Source) -> Outline:
    found = source.format
    if source.head and found.is_table:
        from tiny_context.engines.outline.columns import outline_table

        return outline_table(source)
    if source.head and (found.values or found.elements) and not found.is_rendered:
        from tiny_context.engines.outline.values import outline_values

        return outline_values(source)
    if source.head and (found.is_log or found.is_plain) and any(sign in source.sample for sign in steps.SIGNS):
        from tiny_context.engines.outline.logs import outline_job

        if outline := outline_job(source):
            return outline
    if source.head and found.is_log:
        from tiny_context.engines.outline.logs import outline_log

        return outline_log(source)
    if found.envelopes:
        from tiny_context.engines.outline.messages import outline_mail

        return outline_mail(source)
    from tiny_context.engines.outline.documents import outline_document

    return outline_document(source)
