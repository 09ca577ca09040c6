"""Read-only views, as HTML in which all text is escaped. One element paints far sooner than many."""
