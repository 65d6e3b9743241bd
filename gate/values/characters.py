"""Characters that print differently and mean the same."""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Literal

_LOOK_ALIKES = {
    **dict.fromkeys("‘’‚‛′ʼ´", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("‐‑‒–—―−﹘﹣", "-"),
}
# These change the meaning when flattened: 10⁵ is not 105, and 2½ is not 21/2.
_RAISED_OR_SPLIT = ("<super>", "<sub>", "<fraction>")
_JOINERS = "\u200c\u200d"
_SOFT_WRAP = re.compile("\xad[ \t]*[\r\n]\\s*")
_LONGEST_PIECE = 1000
_PIECE = re.compile(rf"\S{{1,{_LONGEST_PIECE}}}")


class CharacterTable(dict[int, str]):
    """A table for `str.translate` that works each character out when it first meets it."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = self._convert(chr(code))
        if len(self) < 50_000:
            self[code] = converted
        return converted


def is_invisible(character: str) -> bool:
    """Tell whether a character leaves no mark and no gap on the page."""
    if unicodedata.category(character) in ("Cf", "Cc"):
        return not character.isspace()
    return "\ufe00" <= character <= "\ufe0f"


def is_punctuation(character: str) -> bool:
    """Symbols such as + and $ carry meaning, so they do not count."""
    return unicodedata.category(character)[0] == "P" or character in "`^|~"


def normalised(form: Literal["NFC", "NFD"], text: str) -> str:
    """Normalise long text in pieces, since a long run of accents takes quadratic time."""
    if len(text) <= _LONGEST_PIECE:
        return unicodedata.normalize(form, text)
    return _PIECE.sub(lambda piece: unicodedata.normalize(form, piece[0]), text)


def plain_character(character: str) -> str:
    """Return the ordinary, decomposed form of a character: "fi" for the ligature, "3" for "٣"."""
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    if is_invisible(character):
        return ""
    if character.isdecimal():
        return str(int(character))
    if character not in "ºª" and unicodedata.decomposition(character).startswith(_RAISED_OR_SPLIT):
        return character
    return "".join(_LOOK_ALIKES.get(part, part) for part in unicodedata.normalize("NFKD", character))


_VISIBLE = CharacterTable(lambda c: "" if is_invisible(c) and c not in _JOINERS else c)
_PLAIN = CharacterTable(plain_character)
_WITHOUT_PUNCTUATION = CharacterTable(lambda c: "" if c == " " or is_punctuation(c) else c)
_ASCII_PUNCTUATION = "".join(filter(is_punctuation, " " + string.punctuation)).encode() + b" "


def clean(text: str) -> str:
    """Drop what cannot be seen and even out the spaces, leaving the text as a person would type it."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split()) if "  " in text else text.strip()
    visible = " ".join(normalised("NFC", _SOFT_WRAP.sub("", text).translate(_VISIBLE)).split())
    return visible if visible.strip(_JOINERS + " ") else ""


def plain(cleaned: str) -> str:
    """Replace each look-alike in cleaned text with its ordinary form."""
    if cleaned.isascii():
        return cleaned
    return " ".join(normalised("NFC", cleaned.translate(_PLAIN)).split())


def fold(cleaned: str, *, turkish: bool = False) -> str:
    """Return the plain, lower-case form of cleaned text. Turkish keeps dotted and dotless i apart."""
    text = plain(cleaned)
    if turkish:
        text = text.replace("I", "ı")
    if text.isascii():
        return text.lower()
    return normalised("NFC", text.replace("İ", "i").casefold().replace("i\u0307", "i"))


def without_punctuation(text: str) -> str:
    """Drop punctuation and spaces."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_PUNCTUATION).decode()
    return text.translate(_WITHOUT_PUNCTUATION)


@cache
def has_dotless_i(locale: str | None) -> bool:
    return locale is not None and locale.split("_")[0] in ("tr", "az")
