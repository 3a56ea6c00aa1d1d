"""Sales as CSV and XLSX, and two exports of the same records."""

import csv
import json
import random
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path

from tiny_context_bench.inputs.words import title, words
from tiny_context_fixtures.tables import write_sales_csv

_MOST_DISTINCT_ROWS = 1_200_000


def _rows_of(totals: Mapping[str, Decimal], times: int = 1) -> list[str]:
    """Without trailing zeros, which a workbook's numbers don't have."""
    return [f"{region} | {(total * times).normalize():f}" for region, total in totals.items()]


def write_sales(folder: Path, rows: int) -> list[str]:
    """Past 1,200,000 rows (50 MB), those rows repeat under new order numbers."""
    path = folder / "sales.csv"
    sales, times = write_sales_csv(path, min(rows, _MOST_DISTINCT_ROWS)), max(rows // _MOST_DISTINCT_ROWS, 1)
    lines = path.read_bytes().splitlines(keepends=True)[1:] if times > 1 else []
    with path.open("ab") as file:
        for copy in range(1, times):
            prefix = b"%d0" % copy
            file.write(prefix + prefix.join(lines))
    return _rows_of(sales.totals, times)


def write_wide(folder: Path, columns: int) -> list[str]:
    """100 rows of readings, with a column for each sensor."""
    rng = random.Random(6)
    rows = [[Decimal(rng.randrange(100_000)).scaleb(-2) for _ in range(columns)] for _ in range(100)]
    with (folder / "wide.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([[f"sensor_{at}" for at in range(1, columns + 1)], *rows])
    return [str(sum(row[41] for row in rows))]


def write_workbook(folder: Path, rows: int) -> list[str]:
    """As Excel saves it: shared strings, a stated size, and formats on dates and amounts."""
    import xlsxwriter

    sales = write_sales_csv(source := folder / "sales.csv", rows)
    with xlsxwriter.Workbook(folder / "sales.xlsx") as workbook, source.open(newline="") as file:
        sheet, records = workbook.add_worksheet("Sales"), csv.reader(file)
        day_format, money = (workbook.add_format({"num_format": code}) for code in ("yyyy-mm-dd", "#,##0.00"))
        sheet.write_row(0, 0, next(records), workbook.add_format({"bold": True}))
        for row, (order, day, region, product, quantity, amount) in enumerate(records, 1):
            sheet.write_number(row, 0, int(order))
            sheet.write_datetime(row, 1, date.fromisoformat(day), day_format)
            sheet.write_row(row, 2, [region, product, int(quantity)])
            sheet.write_number(row, 5, float(amount), money)
    source.unlink()
    return _rows_of(sales.totals)


def write_exports(folder: Path, records: int) -> list[str]:
    """Nested JSONL records. The later export is shuffled, with 1% added, 1% removed and 2% changed."""
    rng, share = random.Random(5), max(records // 100, 1)
    everyone = [
        {
            "id": f"cus_{rng.getrandbits(56):014x}",
            "name": title(rng),
            "active": rng.random() < 0.8,
            "balance": round(rng.uniform(-50, 4_000), 2),
            "address": {"city": title(rng), "postcode": f"{rng.randrange(99_999):05}"},
            "tags": words(rng, rng.randrange(4)),
            "closed": None,
        }
        for _ in range(records + share)
    ]
    changed = [record | {"closed": "2026-03-01"} for record in everyone[share : 3 * share]]
    after = changed + everyone[3 * share :]
    rng.shuffle(after)
    for name, export in (("before.jsonl", everyone[:records]), ("after.jsonl", after)):
        (folder / name).write_text("".join(json.dumps(record) + "\n" for record in export))
    return [f"{share:,} added", f"{share:,} removed", f"{2 * share:,} changed"]
