"""Reading back pickled state that may have been on disk. It can name the types of logs, and no other code."""

import io
import pickle
from typing import Any

_ALSO_ALLOWED = {("re", "_compile"), ("builtins", "range"), ("datetime", "date")}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _ALSO_ALLOWED:
            return super().find_class(module, name)
        if module.startswith("tiny_context.logs.") and "." not in name:
            found = super().find_class(module, name)
            if getattr(found, "__module__", None) == module:
                return found
        raise pickle.UnpicklingError(f"{module}.{name} is no part of a log's state")


def restored(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()
