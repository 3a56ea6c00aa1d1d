"""A spreadsheet's cells in any workbook format: content, number formats, dates and formulas."""
