import gzip
import io
import tarfile

from samples import sample_of


def tarred(files):
    """`files` pairs each name with its text, its bytes, or a tarfile type and a link's target."""
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            entry, data = tarfile.TarInfo(name), b""
            if isinstance(content, tuple):
                entry.type, entry.linkname = content
            else:
                data = content.encode() if isinstance(content, str) else content
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def _tar(rows, padding):
    return gzip.compress(tarred({"inner/plan.csv": sample_of("CSV", rows, padding)}), 1)


SAMPLES = {"TAR": _tar}
