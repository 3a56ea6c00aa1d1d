import sqlite3
from contextlib import closing


def _sqlite(rows, padding):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE tasks (id INTEGER PRIMARY KEY, text TEXT)")
        database.executemany("INSERT INTO tasks VALUES (?, ?)", rows)
        # A dropped table leaves its pages behind.
        database.executescript(f"CREATE TABLE unused AS SELECT zeroblob({padding}); DROP TABLE unused")
        return database.serialize()


SAMPLES = {"SQLite": _sqlite}
