"""People at work: claiming a document, checking it, and typing an audit blind."""
