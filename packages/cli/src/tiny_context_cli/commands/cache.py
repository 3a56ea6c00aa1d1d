"""`tiny-context cache`: show or clear the cache."""

import json
from dataclasses import asdict

from tiny_context import ToolError
from tiny_context.host import CacheStatus, cache_status, clear_cache
from tiny_context_cli.parsing import Parser


def run(words: list[str]) -> int:
    parser = Parser("cache", "Show or clear the cache, which holds the text of the files that were read.")
    parser.add_argument("action", nargs="?", choices=["show", "clear"], default="show", help="show by default")
    parser.add_argument("--json", action="store_true", help="print the cache's status as JSON")
    options = parser.parse_args(words)
    status = before = cache_status()
    if options.action == "clear":
        clear_cache()
        if (status := cache_status()).entries and not status.writable:
            raise ToolError(f"Can't clear {status.folder}, which is read-only. Mend its permissions, or delete it.")
    if options.json:
        print(json.dumps(asdict(status), default=str))
    elif options.action == "clear":
        print(
            f"Removed {_contents(before)} from {status.folder}"
            + (f", but {status.entries:,} still in use" if status.entries else "")
        )
    else:
        print(describe(status))
    return 0


def describe(status: CacheStatus) -> str:
    state = "" if status.writable else " (not writable, so calls are slower)"
    state = state if status.enabled else " (turned off by TINY_CONTEXT_NO_CACHE)"
    return f"{status.folder}{state}: {_contents(status)} of at most {status.limit_bytes / 2**20:,.0f} MB"


def _contents(status: CacheStatus) -> str:
    return f"{status.entries:,} {'entry' if status.entries == 1 else 'entries'}, {status.size_bytes / 2**20:,.1f} MB"
