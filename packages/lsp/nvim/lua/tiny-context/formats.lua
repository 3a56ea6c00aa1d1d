-- Generated from the registry of formats by scripts/write_format_lists.py.

-- stylua: ignore
return {
  extracted = { "pdf", "docx", "docm", "dotx", "odt", "ott", "rtf", "pptx", "pptm", "ppsx", "potx", "odp", "otp", "epub", "doc", "ppt", "pps", "xlsb", "xlsx", "xlsm", "xltx", "xls", "ods", "parquet", "pq", "eml", "msg", "oft", "mbox", "mbx", "sqlite", "sqlite3", "db3", "gpkg", "mbtiles" },
  document_filetypes = { "plaintext", "text", "restructuredtext", "rst", "asciidoc", "latex", "tex", "markdown", "mdx", "html", "xhtml", "log", "csv", "tsv", "json", "jsonc", "jsonl", "yaml", "dockercompose", "github-actions-workflow", "toml", "xml", "svg" },
  code_filetypes = { "typescript", "typescriptreact", "javascript", "javascriptreact", "python", "go", "rust", "java", "kotlin", "csharp", "cs", "c", "cpp", "ruby", "php", "swift", "shellscript", "sh", "bash", "zsh", "sql", "scala", "lua", "haskell", "elixir", "zig", "terraform", "hcl" },
}
