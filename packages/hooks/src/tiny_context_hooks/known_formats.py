"""Generated from the registry of formats by scripts/write_format_lists.py."""

EXTENSIONS = (
    "tar",
    "tgz",
    "tbz",
    "tbz2",
    "txz",
    "tzst",
    "md",
    "markdown",
    "mdx",
    "html",
    "htm",
    "xhtml",
    "log",
    "csv",
    "tsv",
    "tab",
    "psv",
    "jsonl",
    "ndjson",
    "ipynb",
    "pdf",
    "docx",
    "docm",
    "dotx",
    "odt",
    "ott",
    "rtf",
    "pptx",
    "pptm",
    "ppsx",
    "potx",
    "odp",
    "otp",
    "epub",
    "doc",
    "ppt",
    "pps",
    "xlsb",
    "xlsx",
    "xlsm",
    "xltx",
    "xls",
    "ods",
    "parquet",
    "pq",
    "eml",
    "msg",
    "oft",
    "mbox",
    "mbx",
    "sqlite",
    "sqlite3",
    "db3",
    "gpkg",
    "mbtiles",
    "zip",
)
"""Of the files that a prompt may ask about."""
SOURCE_EXTENSIONS = (
    "ts mts cts tsx js mjs cjs jsx py pyi pyw go rs java kt kts cs c h cc cpp cxx c++ hh hpp hxx rb rake gemspec "
    "php swift sh bash zsh ksh sql scala sc sbt lua hs ex exs zig tf hcl dart r jl pl pm ps1 psm1 groovy gradle m "
    "mm ml mli fs fsx erl hrl clj cljs cljc el lisp scm rkt f90 f95 sol proto graphql gql thrift prisma css scss "
    "less vue svelte astro eex heex erb ejs hbs j2 jinja jinja2 twig liquid mustache njk tmpl gohtml cshtml razor "
    "jsp mk nim nix cr elm vb pas cu glsl hlsl sv vhd asm cmake tcl vim bat fish gd pyx bzl awk patch diff "
)
"""Of the files that an agent mostly reads in order to edit them."""
SIGNATURES = (
    b"%PDF-",
    b"PK\x03\x04",
    b"{\\rtf",
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    b"PAR1",
    b"SQLite format 3\x00",
)
"""Of the files that an agent can't read as text."""
