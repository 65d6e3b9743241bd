"""Reading text, choices from a list, and yes or no."""

import re
from typing import NamedTuple

from gate.values.characters import clean, fold, has_dotless_i, plain, without_punctuation
from gate.values.reading import Reading, unreadable
from gate.values.spec import FieldSpec

_YES = (
    "true t yes y 1 on x [x] (x) [✓] [✔] checked ticked selected :selected: "
    "☑ ☒ ✓ ✔ ✅ ⊠ ■ ● ◉ ja wahr oui vrai "
    "sí si sì sim verdadero verdadeiro vero tak ano igen evet kyllä ya da да так ναι "
    "はい 是 예 네 نعم כן हाँ ใช่ có"
)
_NO = (
    "false f no n 0 off [] () unchecked unticked unselected notselected not_selected :unselected: ☐ □ ○ ◯ "
    "nein falsch non faux falso não nao nee nej nei nie ne nem hayır hayir ei tidak nu нет ні όχι いいえ 否 "
    "아니요 아니오 لا לא नहीं ไม่ không"
)
_BOOLEANS = {fold(word): answer for answer, words in ((True, _YES), (False, _NO)) for word in words.split()}
_WORD_GAP = re.compile(r"(?<=[^\W\d_])[_-](?=[^\W_])|(?<=\d)[_-](?=[^\W\d_])")


class TextStyle(NamedTuple):
    """The settings that bear on comparing text."""

    case_sensitive: bool
    ignore_punctuation: bool
    turkish: bool

    @classmethod
    def of(cls, spec: FieldSpec) -> "TextStyle":
        return cls(bool(spec.case_sensitive), bool(spec.ignore_punctuation), has_dotless_i(spec.locale))

    def key(self, text: str) -> str:
        """Return the form in which cleaned text is compared."""
        key = plain(text) if self.case_sensitive else fold(text, turkish=self.turkish)
        return (without_punctuation(key) or key) if self.ignore_punctuation else key

    def read(self, text: str) -> Reading:
        return Reading("ok", text, self.key(text), text)


class ChoiceReader:
    """Reads one of an enum's values. "Net 30" is `net_30`, unless that could be two of them."""

    def __init__(self, values: tuple[str, ...], style: TextStyle) -> None:
        self._style = style
        self._values = values
        self._spelt = {clean(value): value for value in values}
        self._alike: dict[str, list[str]] = {}
        for text, value in self._spelt.items():
            self._alike.setdefault(self._loose_key(text), []).append(value)

    def _loose_key(self, text: str) -> str:
        return _WORD_GAP.sub(" ", self._style.key(text))

    def read(self, text: str) -> Reading:
        choices = [self._spelt[text]] if text in self._spelt else self._alike.get(self._loose_key(text), [])
        if len(choices) > 1:
            choices = [
                choice for choice in choices if self._style.key(clean(choice)) == self._style.key(text)
            ]
        if len(choices) != 1:
            return unreadable(text, f"is not one of {', '.join(self._values)}")
        return Reading("ok", choices[0], choices[0], text)


def read_boolean(text: str) -> Reading:
    answer = _BOOLEANS.get(fold(text).replace(" ", "").removesuffix("."))
    if answer is None:
        return unreadable(text, "is neither yes nor no")
    return Reading("ok", answer, "true" if answer else "false", text)
