"""Route without end: from a watched folder, or from a Celery broker."""
