"""Finding git."""

import os


def git_program() -> str | None:
    """Only on the PATH. Windows would look in the working directory first, and run a project's own git.exe."""
    name = "git.exe" if os.name == "nt" else "git"
    paths = (os.path.join(folder.strip('"'), name) for folder in os.get_exec_path())
    return next(
        (path for path in paths if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK)), None
    )
