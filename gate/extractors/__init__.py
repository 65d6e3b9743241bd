"""Schemas for language models, policies from users' models, and calls to a model."""
