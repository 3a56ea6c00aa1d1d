"""What a comparison of rows or records matches on, and looks at."""

from dataclasses import asdict, dataclass
from typing import Any

from tiny_context.model.errors import ToolError
from tiny_context.reply.phrases import listing


@dataclass(frozen=True)
class Scope:
    key: list[str]
    fields: list[str]
    ignore: list[str]
    records_path: str | None = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    def refuse(self, reason: str, alternative: str = "") -> None:
        """For a comparison that has no use for a scope."""
        if names := " and ".join(self.given):
            advice = f"Leave out {names}" + (f", or {alternative}" if alternative else "")
            raise ToolError(f"{reason}, so {names} can't apply. {advice}.")

    @property
    def lines(self) -> list[str]:
        """For the reply, so that "no changes" is never read as more than it is."""
        limits = {"Compared only": self.fields, "Ignored": self.ignore}
        return [f"{label}: {listing(names, 30)}" for label, names in limits.items() if names]
