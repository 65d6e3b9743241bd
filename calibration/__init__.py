"""Statistics that know nothing of documents. Fitted things are plain data, applied without scikit-learn."""
