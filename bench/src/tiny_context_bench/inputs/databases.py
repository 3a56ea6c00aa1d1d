"""Sales as a SQLite database."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

from tiny_context_fixtures.tables import write_sales_csv


def write_database(folder: Path, rows: int) -> list[str]:
    write_sales_csv(source := folder / "sales.csv", rows)
    with closing(sqlite3.connect(folder / "sales.sqlite")) as database, database, source.open(newline="") as file:
        next(records := csv.reader(file))
        database.execute("CREATE TABLE sales (id INT, day DATE, region TEXT, product TEXT, quantity INT, amount REAL)")
        database.executemany("INSERT INTO sales VALUES (?, ?, ?, ?, ?, ?)", records)
    source.unlink()
    return ["Cable, shielded"]
