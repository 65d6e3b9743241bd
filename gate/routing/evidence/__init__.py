"""The facts that a value's score is made from."""

EVIDENCE_VERSION = 1
"""Raise this when a reader, a check or a fact changes: thresholds hold only for what they were fitted on."""
