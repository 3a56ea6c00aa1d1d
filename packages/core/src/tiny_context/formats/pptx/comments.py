"""A slide's comments, in the old format and the threaded one."""

from collections.abc import Iterator

from tiny_context.formats.office.drawing_text import flat_text
from tiny_context.formats.office.markup import local_name
from tiny_context.formats.office.parts import Part


def comment_authors(presentation: Part) -> dict[str | None, str]:
    lists = [*presentation.related("commentAuthors"), *presentation.related("authors")]
    return {author.get("id"): author.get("name", "") for part in lists for author in part.root}


def comment_lines(slide: Part, authors: dict[str | None, str]) -> Iterator[str]:
    for part in slide.related("comments"):
        for comment in part.root.iter("{*}cm", "{*}reply"):
            text = flat_text(comment.find("{*}txBody"), part) or " ".join((comment.findtext("{*}text") or "").split())
            is_reply = local_name(comment) == "reply" or comment.find(".//{*}parentCm") is not None
            author = authors.get(comment.get("authorId"))
            opening = ("Reply" if is_reply else "Comment") + (f" by {author}" if author else "")
            if text:
                yield f"{opening}{', resolved' if comment.get('status') == 'resolved' else ''}: {text}"
