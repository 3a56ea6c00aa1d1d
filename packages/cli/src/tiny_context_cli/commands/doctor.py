"""`tiny-context doctor`: check the programs, the server, each client's settings and the cache."""

from collections.abc import Iterator

from tiny_context import ToolError
from tiny_context.host import cache_status
from tiny_context_cli.clients import programs
from tiny_context_cli.clients.catalog import all_clients
from tiny_context_cli.clients.checkup import Finding, findings_about
from tiny_context_cli.clients.probe import probe_server
from tiny_context_cli.commands.cache import describe
from tiny_context_cli.parsing import Parser


def run(words: list[str]) -> int:
    Parser("doctor", "Try the server and the hooks as each client would, and check the cache.").parse_args(words)
    failed = False
    for subject, finding in _findings():
        print(f"{finding.status:<5} {subject:<15} {finding.text}", flush=True)
        failed |= finding.status == "FAIL"
    return int(failed)


def _findings() -> Iterator[tuple[str, Finding]]:
    yield "server", _server()
    optional = [programs.READ_GUARD, programs.PROMPT_HOOK, programs.LANGUAGE_SERVER]
    if missing := [name for name in optional if not programs.find_program(name)]:
        yield "programs", Finding("note", f"not installed: {', '.join(missing)}. {programs.HOW_TO_INSTALL}")
    else:
        yield "programs", Finding("ok", ", ".join(optional))
    for name, client in all_clients().items():
        yield from ((name, finding) for finding in findings_about(client))
    cache = cache_status()
    yield "cache", Finding("ok" if cache.enabled and cache.writable else "note", describe(cache))


def _server() -> Finding:
    server = ""
    try:
        server = programs.require_program(programs.SERVER)
        return Finding("ok", f"{server} {probe_server([server])}")
    except ToolError as error:
        return Finding("FAIL", f"{server}: {error}" if server else str(error))
