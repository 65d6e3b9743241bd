"""Results as pages, sheets and tables for people."""
