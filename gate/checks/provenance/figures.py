"""A page prepared for the number and date scans, with every offset unchanged."""

import re

from gate.values.characters import CharacterTable, plain_character

_ASCII = bytes(range(128))
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
# An em dash is punctuation, never a sign. A tight space groups digits; an ordinary one may part columns.
_SPECIAL = {
    "—": "—",
    "―": "―",
    "△": "-",
    "▲": "-",
    "٪": "%",
    **dict.fromkeys("\xa0\u202f\u2009\u2007", "\xa0"),
}
_NOT_GROUPING = re.compile(r"\xa0(?:(?!\d{3}(?!\d))|(?<!\d\xa0)|(?<=\d{4}\xa0)|(?<=[.,]\d\d\xa0))")


def _evened_character(character: str) -> str:
    if character in _SPECIAL:
        return _SPECIAL[character]
    ordinary = plain_character(character)
    is_figure = len(ordinary) == 1 and (character.isdecimal() or ordinary in "-.,'/:()% $£¥₩")
    return ordinary if is_figure else character


_EVENED = CharacterTable(_evened_character)


def evened(page: str) -> str:
    """Write digits, and the marks that go with them, in their ordinary forms."""
    if not page.isascii():
        for character in set(_without_ascii(page)):
            if (ordinary := _EVENED[ord(character)]) != character:
                page = page.replace(character, ordinary)
        page = _NOT_GROUPING.sub(" ", page)
    return page


def masked(evened_page: str) -> str:
    """Write each digit as 0. A regex skips to one known character ten times as fast as to any digit."""
    return evened_page.encode(errors="surrogatepass").translate(_ZEROS).decode(errors="surrogatepass")


def _without_ascii(page: str) -> str:
    return page.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="surrogatepass")
