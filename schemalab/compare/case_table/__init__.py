"""Cases from a CSV or JSON Lines file, as people save them. docs/compare.md describes the columns."""

from schemalab.compare.case_table.reading import CaseRow, CaseTable, is_case_table, read_case_table

__all__ = ["CaseRow", "CaseTable", "is_case_table", "read_case_table"]
