"""Seeded synthetic documents, and a simulated extractor that errs on them."""
