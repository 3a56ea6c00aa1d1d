from functools import partial

from workbook_files import Sheet, workbook_bytes

from samples import HEADER, with_unused_part


def _workbook(extension, rows, padding):
    data = workbook_bytes(extension, [Sheet("Plan", [list(row) for row in [HEADER, *rows]])])
    return data + bytes(-(-padding // 512) * 512) if extension == "xls" else with_unused_part(data, padding)


SAMPLES = {name: partial(_workbook, name.lower()) for name in ("XLSX", "XLSB", "XLS", "ODS")}
