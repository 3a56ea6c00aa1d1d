import pymupdf
from pdf_files import put_table

from samples import HEADER, noise


def _pdf(rows, padding):
    with pymupdf.open() as pdf:
        put_table(pdf.new_page(), 100, [HEADER, *((str(number), text) for number, text in rows)], (72, 150, 520), True)
        if padding:
            unused = pdf.get_new_xref()
            pdf.update_object(unused, "<<>>")
            pdf.update_stream(unused, noise(padding), compress=False)
        return pdf.tobytes()


SAMPLES = {"PDF": _pdf}
