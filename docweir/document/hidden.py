"""Names of the removal rules for content that the author's application does not display."""

COMMENTS = "comments"
TRACKED_DELETIONS = "tracked_deletions"
HIDDEN_TEXT = "hidden_text"
HIDDEN_PDF_TEXT = "strip_hidden_text"
WATERMARK_RULE = "strip_watermarks"
HIDDEN_ROWS = "hidden_rows"
HIDDEN_COLUMNS = "hidden_columns"
HIDDEN_SHEETS = "hidden_sheets"
HIDDEN_SLIDES = "hidden_slides"

# The text of these removals is stored in the lake only. A release records their rule, position and length.
HIDDEN_CONTENT_RULES = frozenset(
    {
        COMMENTS,
        TRACKED_DELETIONS,
        HIDDEN_TEXT,
        HIDDEN_PDF_TEXT,
        HIDDEN_ROWS,
        HIDDEN_COLUMNS,
        HIDDEN_SHEETS,
        HIDDEN_SLIDES,
    }
)
