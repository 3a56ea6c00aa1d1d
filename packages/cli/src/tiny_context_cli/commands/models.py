"""`tiny-context models`: install, list or remove the models that search by meaning."""

import json
from dataclasses import asdict

from tiny_context.host import CallContext, ModelStatus, install_model, model_statuses, remove_model
from tiny_context_cli.parsing import Parser
from tiny_context_cli.terminal import progress_line


def run(words: list[str]) -> int:
    parser = Parser(
        "models", "Install, list or remove the models that search by meaning. Only install uses the network."
    )
    parser.add_argument(
        "action", nargs="?", choices=["install", "list", "remove"], default="list", help="list by default"
    )
    names = [status.name for status in model_statuses()]
    parser.add_argument(
        "name", nargs="?", help=f"{' or '.join(names)}; by default, install takes {names[0]} and remove all"
    )
    parser.add_argument("--from", dest="source", metavar="FOLDER", help="install from the model's files in this folder")
    parser.add_argument("--json", action="store_true", help="print the models' status as JSON")
    options = parser.parse_intermixed_args(words)
    if options.source and options.action != "install":
        parser.error("--from goes with install")
    said = ""
    if options.action == "install":
        with progress_line() as progress:
            install_model(name := options.name or names[0], options.source, context=CallContext(progress=progress))
        said = f"Installed {name}. Searches now use it."
    elif options.action == "remove":
        removed = [name for name in ([options.name] if options.name else names) if remove_model(name)]
        said = f"Removed {' and '.join(removed)}." if removed else "Nothing to remove."
    if options.json:
        print(json.dumps([asdict(status) for status in model_statuses()], default=str))
    else:
        print(said or "\n".join(map(describe, model_statuses())))
    return 0


def describe(status: ModelStatus) -> str:
    state = f"not installed ({status.download_bytes / 2**20:,.0f} MB to fetch)"
    if status.installed:
        state = f"installed ({status.size_bytes / 2**20:,.0f} MB in {status.folder})"
        state += "" if status.usable else ", but unused without the semantic extra"
    return f"{status.name}: {state}. {status.summary}."
