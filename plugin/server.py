# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = ["tiny-context-core", "tiny-context-mcp"]
#
# [tool.uv.sources]
# tiny-context-core = { path = "../packages/core", editable = true }
# tiny-context-mcp = { path = "../packages/mcp", editable = true }
# ///
"""The plugin's entry point. uv installs the libraries on the first start, and needs no network after that."""

from tiny_context_mcp import main

if __name__ == "__main__":
    main()
