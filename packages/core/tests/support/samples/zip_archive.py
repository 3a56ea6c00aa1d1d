from workbook_files import zipped

from samples import sample_of


def _zip(rows, padding):
    """An archive of one file stands for that file."""
    return zipped({"inner/plan.csv": sample_of("CSV", rows, padding)})


SAMPLES = {"ZIP": _zip}
