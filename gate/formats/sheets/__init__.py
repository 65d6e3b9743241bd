"""CSV, TSV and xlsx: one row a document."""
