"""Where each value stands in its source."""

from gate.checks.provenance.index import SourceIndex, locate
from gate.checks.provenance.places import Candidate, Sighting, Span

__all__ = ["Candidate", "Sighting", "SourceIndex", "Span", "locate"]
