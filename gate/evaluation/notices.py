"""What a reader must know about the input before trusting the figures."""

from collections.abc import Collection
from typing import Self

from gate.values.record import Record

_MOST_EXAMPLES = 5


class Notice(Record):
    code: str
    what: str
    count: int
    examples: tuple[str, ...]
    remedy: str = ""
    refused: bool = False
    """The records contradict each other or the policy, and were left out."""

    @classmethod
    def about(
        cls, names: Collection[str], code: str, what: str, remedy: str = "", *, refused: bool = False
    ) -> list[Self]:
        """One notice that counts the names, or none when there are none."""
        examples = tuple(sorted(set(names))[:_MOST_EXAMPLES])
        notice = cls(
            code=code, what=what, count=len(names), examples=examples, remedy=remedy, refused=refused
        )
        return [notice] if names else []

    @property
    def summary(self) -> str:
        """The count alone, with no id."""
        return f"{self.what}: {self.count:,}."

    def __str__(self) -> str:
        examples = ", ".join([*self.examples, *(["..."] if self.count > len(self.examples) else [])])
        return f"{self.what}: {self.count:,} ({examples}). {self.remedy}".rstrip()
