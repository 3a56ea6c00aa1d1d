"""JSON in which no number is rounded."""

import json
from decimal import Decimal
from typing import Any

REPORT_VERSION = 1

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def exact_json(value: Any) -> str:
    """Compact JSON. A number may be a Decimal, or its digits as bytes."""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, Decimal):
        return format(value, "f") if -100 < int(value.as_tuple().exponent) <= 0 else str(value)
    try:
        return _encode(value)
    except TypeError:
        if isinstance(value, dict):
            return "{" + ",".join([f"{_encode(key)}:{exact_json(item)}" for key, item in value.items()]) + "}"
        return "[" + ",".join([exact_json(item) for item in value]) + "]"


def json_ready(value: Any) -> Any:
    """For a reply's `data`, where a decimal that a float would round becomes a string."""
    if isinstance(value, dict):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list):
        return [json_ready(item) for item in value]
    if not isinstance(value, bytes | Decimal):
        return value
    written = exact_json(value)
    if len(written) < 4_000 and written.lstrip("-").isdigit():
        return int(written)
    return float(written) if len(written) < 40 and Decimal(repr(float(written))) == Decimal(written) else written
