"""The benchmark. Run it as `tiny-context-bench [SECTION]...`.

A section takes a `Run`, which holds the inputs, the peers and the faults found, and returns its part of the page.
"""

import argparse
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tiny_context_bench.page import update_page, with_provenance
from tiny_context_bench.run import REPOSITORY, Run
from tiny_context_bench.sections import SECTIONS

__all__ = ["main"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="tiny-context-bench", description="Measure, and write docs/benchmarks.md.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--quick", action="store_true", help="small inputs and one trial; print instead of writing")
    parser.add_argument("-k", "--only", default="", metavar="TEXT", help="workloads with this in their name; print")
    parser.add_argument("--pdf", nargs="+", type=Path, default=[], metavar="FILE", help="real English pages, for ocr")
    parser.add_argument(
        "--questions", nargs="+", type=Path, default=[], metavar="FOLDER", help="labelled sets, for search"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"no section is called {unknown[0]}. There are: {', '.join(SECTIONS)}")

    with tempfile.TemporaryDirectory(prefix="tiny-context-bench-") as scratch:
        run = Run(
            store=REPOSITORY / ".bench",
            scratch=Path(scratch),
            quick=options.quick,
            only=options.only,
            pdfs=options.pdf,
            questions=options.questions,
        )
        for name in options.sections or SECTIONS:
            started, (title, measure) = time.monotonic(), SECTIONS[name]
            try:
                text = measure(run)
            except Exception:  # The sections after it are still worth their minutes.
                run.faults.append(f"The section {name} was not measured:\n{traceback.format_exc()}")
                continue
            if options.quick or options.only:
                print(f"## {title}\n\n{text}\n", flush=True)
            else:
                titles = [section.title for section in SECTIONS.values()]
                update_page(REPOSITORY / "docs/benchmarks.md", titles, title, with_provenance(text, name))
            print(f"{name}: {time.monotonic() - started:.0f} s", file=sys.stderr)
    for fault in run.faults:
        print(f"FAILED: {fault}", file=sys.stderr)
    return 1 if run.faults else 0
