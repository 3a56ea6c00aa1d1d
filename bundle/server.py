"""The bundle's entry point. Its arguments are the folders that the user chose."""

import os
import sys

from tiny_context_mcp import main

if __name__ == "__main__":
    if sys.argv[1:]:
        os.chdir(os.path.expanduser(sys.argv[1]))  # The bundle's own folder is no project.
    sys.argv[1:] = [f"--root={folder}" for folder in sys.argv[1:]]
    main()
