"""The records: policy, extraction, label, decision, calibration."""
