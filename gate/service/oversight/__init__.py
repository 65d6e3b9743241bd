"""What follows from audits: suspensions, alerts, and earning automation."""
