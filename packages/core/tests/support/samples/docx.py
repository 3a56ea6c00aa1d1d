from office_xml import docx, table

from samples import HEADER, with_unused_part


def _docx(rows, padding):
    return with_unused_part(docx(table(HEADER, *((str(number), text) for number, text in rows))), padding)


SAMPLES = {"DOCX": _docx}
