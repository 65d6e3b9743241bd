"""A folder of documents as text files and PDFs, each named by its id."""

import logging
import os
from pathlib import Path
from typing import Any

from gate.errors import InputError
from gate.formats.raw import NOT_UTF8
from gate.model.limits import MAX_PAGES, MAX_RECORD_BYTES

_SUFFIXES = (".txt", ".TXT", ".pdf", ".PDF")


class SourceFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, document_id: str) -> dict[str, Any] | None:
        """Where both exist, the text file is taken: it is the OCR of a scan."""
        names = [document_id + suffix for suffix in _SUFFIXES]
        for name in [*names, *([document_id] if document_id.endswith(_SUFFIXES) else [])]:
            path = self._folder / name
            # An id must not lead out of the folder. Unlike Path.is_file, isfile takes any name calmly.
            if path.name == name and os.path.isfile(path):  # noqa: PTH113
                return {"source": {"name": name, "pages": read_pages(path)}}
        return None


def read_pages(path: Path) -> list[str]:
    """The text of each page. In a text file, a form feed ends a page."""
    try:
        if path.suffix.lower() == ".pdf":
            return _pdf_pages(path)
        if path.stat().st_size > MAX_RECORD_BYTES:
            raise InputError(f"{path} is longer than the limit of {MAX_RECORD_BYTES // 2**20} MiB.")
        return path.read_text(encoding="utf-8-sig").removesuffix("\f").split("\f")
    except UnicodeDecodeError:
        raise InputError(f"{path} {NOT_UTF8}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def _pdf_pages(path: Path) -> list[str]:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    # With no handler at all, pypdf's remarks on each repaired flaw would go to standard error.
    if not (log := logging.getLogger("pypdf")).handlers:
        log.addHandler(logging.NullHandler())
    with path.open("rb") as stream:
        try:
            pages = PdfReader(stream).pages
            if len(pages) <= MAX_PAGES:
                return [page.extract_text() for page in pages]
        except FileNotDecryptedError:
            raise InputError(f"{path} has a password. Save it without one.") from None
        except Exception as error:  # A damaged file can raise nearly anything in pypdf.
            raise InputError(
                f"{path} cannot be read as a PDF: {error}. Give its text as a .txt file."
            ) from error
    raise InputError(f"{path} has more than the limit of {MAX_PAGES:,} pages.")
