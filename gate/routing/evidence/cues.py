"""Cut text into words and hash them. Evidence needs speed and repeatability more than exact words."""

from collections.abc import Iterable
from itertools import pairwise, repeat
from zlib import crc32

from gate.checks.values import ReadValue

# Each kind of cue hashes from its own seed, so one word in two roles is two cues.
VALUE, PHRASE, BEFORE, AFTER, QUOTED, IN_DOCUMENT, PARTNER, LABEL, LAST_WORD, NEXT_WORD, SHAPE, STEM = (
    crc32(bytes([kind])) for kind in range(12)
)


def _table(keep: str) -> bytes:
    def translated(code: int) -> int:
        character = chr(code)
        if code > 127 or character.isalpha() or character in keep:
            return code
        return 32

    return bytes(map(translated, range(256)))


_LETTERS = _table("\n")
_LETTERS_AND_DIGITS = _table("0123456789")
_SHAPES = bytes(
    57 if chr(code).isdigit() else 97 if chr(code).isalpha() or code > 127 else code for code in range(256)
)


def letters(text: str) -> bytes:
    """The text in lower case, with spaces for all but letters and line ends."""
    return text.lower().encode().translate(_LETTERS)


def shape(text: str) -> bytes:
    """Letters become a and digits 9, so RM 12.50 has the shape `aa 99.99`."""
    return text.encode().translate(_SHAPES)


def cues(seed: int, words: Iterable[bytes]) -> list[int]:
    return list(map(crc32, words, repeat(seed)))


def value_cues(value: ReadValue) -> list[int]:
    parts = [] if value.blank else value.items or [value]
    return [crc32(part.reading.key.encode(), VALUE) for part in parts]


def phrase_cues(value: ReadValue) -> list[int]:
    """Neighbouring words of a text value. A misread letter leaves most of them known, and two unknown."""
    if value.spec.type != "text" or not value.reading.text:
        return []
    words = value.reading.text.lower().encode().translate(_LETTERS_AND_DIGITS).split()
    return cues(PHRASE, map(b" ".join, pairwise([b"^", *words, b"$"])))


def pair_cues(partners: Iterable[int], value: ReadValue) -> list[int]:
    return list(map(crc32, repeat(value.reading.key.encode()), partners))
