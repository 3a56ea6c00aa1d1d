from doc_files import doc_file, paragraph, row
from ppt_files import Slide, ppt_file, table

from samples import HEADER, noise


def _doc(rows, padding):
    return doc_file(*(row(*map(str, each)) for each in [HEADER, *rows]), paragraph(), padding=noise(padding))


SAMPLES = {"DOC": _doc, "PPT": lambda rows, padding: ppt_file(Slide([table([HEADER, *rows])]), padding=noise(padding))}
