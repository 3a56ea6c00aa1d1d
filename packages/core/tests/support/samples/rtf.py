from samples import HEADER

_ROW = r"\trowd\cellx1000\cellx8000\pard\intbl {}\cell {}\cell\row "


def _rtf(rows, padding):
    table = "".join(_ROW.format(*row) for row in [HEADER, *rows])
    return (r"{\rtf1\ansi " + table + r"{\*\datastore " + "0" * padding + "}}").encode()


SAMPLES = {"RTF": _rtf}
