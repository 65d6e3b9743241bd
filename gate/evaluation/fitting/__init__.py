"""Fit a scorer to labelled extractions and certify its thresholds."""
