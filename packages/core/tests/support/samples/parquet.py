import tempfile
from pathlib import Path

import duckdb


def _parquet(rows, padding):
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as database:
        path = Path(folder, "sample")
        options = f"FORMAT parquet, KV_METADATA {{unused: '{'0' * padding}'}}"
        columns = [list(column) for column in zip(*rows, strict=True)]
        database.execute(f"COPY (SELECT unnest(?) AS id, unnest(?) AS text) TO '{path}' ({options})", columns)
        return path.read_bytes()


SAMPLES = {"Parquet": _parquet}
