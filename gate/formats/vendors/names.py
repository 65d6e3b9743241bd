"""Which of the user's fields each of a vendor's fields fills."""

from collections.abc import Mapping

from gate.model.policy import DocumentType

LINE_ITEMS = "line_items"
_ON_A_RECEIPT = {"vendor": "merchant", "issue_date": "date"}


class Names:
    """The user's map over a vendor's defaults. Its keys are the vendor's names, or the default ones.

    A column is written "table.column". A name that neither map has is kept as the vendor wrote it.
    """

    def __init__(
        self,
        defaults: Mapping[str, str],
        own: Mapping[str, str],
        type: str,
        document_type: DocumentType | None,
    ) -> None:
        self._defaults = defaults
        self._own = own
        self._type = type
        self._fields = document_type.fields if document_type else {}
        self._taken = {self._place(key, target) for key, target in own.items() if target}

    def field(self, name: str) -> str:
        """Empty when the user leaves the field out."""
        default = self._defaults.get(name, name)
        fitted = self._fitted(default)
        for key in (name, default, fitted):
            if key in self._own:
                return self._own[key]
        if name in self._fields and fitted not in self._fields:
            return name
        return self._unless_taken("", fitted, name)

    def column(self, table: str, name: str) -> str:
        default_table = self._defaults.get(table, table)
        default = self._defaults.get(f"{table}.{name}", name)
        for key in (f"{table}.{name}", f"{default_table}.{name}", f"{default_table}.{default}"):
            if key in self._own:
                return self._own[key].rpartition(".")[2]
        return self._unless_taken(default_table, default, name)

    def _unless_taken(self, table: str, default: str, name: str) -> str:
        """A field gives way to the one that the user put in its place."""
        if (table, default) not in self._taken:
            return default
        return name if name != default else ""

    def _place(self, key: str, target: str) -> tuple[str, str]:
        table = key.partition(".")[0]
        default_table = self._defaults.get(table, table)
        if "." in key and (default_table == LINE_ITEMS or self._own.get(table, table) in self._fields):
            return default_table, target.rpartition(".")[2]
        return "", target

    def _fitted(self, default: str) -> str:
        other = _ON_A_RECEIPT.get(default)
        if other and self._defaults and default not in self._fields:
            return other if other in self._fields or self._type == "receipt" else default
        return default
