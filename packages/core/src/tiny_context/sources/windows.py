"""What Python's own file calls don't offer on Windows."""

import ctypes
import msvcrt
import os
import sys
from ctypes import wintypes

assert sys.platform == "win32"

_READ, _READ_ATTRIBUTES = 0x8000_0000, 0x80
_SHARE_ALL = 7
_OPEN_EXISTING = 3
_BASIC_INFO = 0
_TICKS_BEFORE_1970 = 116_444_736_000_000_000

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = wintypes.HANDLE
_INVALID_HANDLE = wintypes.HANDLE(-1).value


def _handle(path: str, access: int) -> int:
    handle: int = _kernel.CreateFileW(path, wintypes.DWORD(access), _SHARE_ALL, None, _OPEN_EXISTING, 0, None)
    if handle == _INVALID_HANDLE:
        raise ctypes.WinError(ctypes.get_last_error())
    return handle


def open_shared(path: str, flags: int) -> int:
    """An opener for reading. Python's own fails on a file that its holder may rename, and blocks a save or rotation."""
    return msvcrt.open_osfhandle(_handle(path, _READ), flags & os.O_NOINHERIT)


def changed_ns(path: str) -> int:
    """What `st_ctime` is elsewhere; here that is when the file was made. 0 if the file system doesn't keep it."""
    try:
        handle = wintypes.HANDLE(_handle(path, _READ_ATTRIBUTES))
    except OSError:
        return 0
    # Made, read, written, changed, and the attributes.
    facts = (ctypes.c_int64 * 5)()
    _kernel.GetFileInformationByHandleEx(handle, _BASIC_INFO, facts, ctypes.sizeof(facts))
    _kernel.CloseHandle(handle)
    return max(int(facts[3]) - _TICKS_BEFORE_1970, 0) * 100
