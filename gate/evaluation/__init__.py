"""Grading, metrics, sampling and fitting a calibration."""
