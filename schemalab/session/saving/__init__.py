"""How no draft is lost: each tab edits a working copy, which is merged field by field into the saved drafts."""
