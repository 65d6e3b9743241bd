"""The truth about one document."""

from typing import Any, Literal

from pydantic import Field, field_validator

from gate.model.extraction import OpenRecord
from gate.model.plain import Name, Plain


class Label(OpenRecord):
    """In `fields`, None means truly absent. A key left out is not labelled, and is not graded."""

    id: Name
    fields: dict[Name, Plain]
    sample: Literal["random", "selected"] = "random"
    """Only a random label certifies: its chance of being drawn was fixed before any scoring."""
    weight: float = Field(default=1.0, gt=0)
    """How many documents of the traffic this one stands for: one over its chance of being drawn."""
    type: Name | None = None
    """Needed only to grade a document that no extractor answered."""

    @field_validator("fields")
    @classmethod
    def _bare_values(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Labels are often corrected extractions, which wrap each value in an object."""
        return {
            name: field["value"] if type(field) is dict and "value" in field else field
            for name, field in fields.items()
        }
