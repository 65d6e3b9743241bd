"""Evidence, the gate itself, and retry feedback."""
