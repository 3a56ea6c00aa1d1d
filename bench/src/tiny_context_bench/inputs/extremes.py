"""Files at and past the limits on size."""

import gzip
import json
from pathlib import Path

from tiny_context_bench.inputs.words import ANSWER, CLAUSE

_MEGABYTE = 1_000_000


def write_packed_log(folder: Path, megabytes: int) -> list[str]:
    """A member for each megabyte, since packing it whole would take minutes."""
    lines = "".join(f"2026-03-01 08:00:{line % 60:02} INFO Served page {line % 300}\n" for line in range(30_000))
    (folder / "service.log.gz").write_bytes(gzip.compress(lines.encode()[:_MEGABYTE]) * megabytes)
    return ["unpacks to more than"]


def write_large_json(folder: Path, megabytes: int) -> list[str]:
    """One array of records, of which the last has the clause and the only refund."""
    with (folder / "orders.json").open("w") as file:
        size = number = 0
        while size < megabytes * _MEGABYTE:
            customer = {"name": f"Customer {number % 9_973}", "tags": ["trade", f"zone-{number % 40}"]}
            note = "Leave the parcel at the side door, and ring twice."
            record = {"id": number, "customer": customer, "amount": number % 500 + 0.25, "note": note}
            size += file.write(("," if number else "[") + json.dumps(record) + "\n")
            number += 1
        file.write("," + json.dumps({"id": number, "amount": -1, "note": CLAUSE}) + "]\n")
    return ANSWER
