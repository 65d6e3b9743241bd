"""Inputs that the property tests of the readers and the locator share."""

from gate.values.spec import FieldSpec

LOCALES = [
    "en_US", "en_GB", "en_IN", "en_ZA", "en_CA", "de_DE", "de_AT", "de_CH", "fr_FR", "fr_CA", "fr_CH",
    "es_ES", "es_MX", "it_IT", "pt_BR", "pt_PT", "nl_NL", "sv_SE", "da_DK", "nb_NO", "fi_FI", "pl_PL",
    "cs_CZ", "hr_HR", "hu_HU", "ro_RO", "ru_RU", "uk_UA", "bg_BG", "el_GR", "tr_TR", "id_ID", "ms_MY",
    "vi_VN", "th_TH", "ja_JP", "zh_CN", "zh_TW", "ko_KR", "hi_IN", "ar_EG", "he_IL", "ca_ES", "lt_LT",
]  # fmt: skip

SPECS = [
    FieldSpec(type="text"),
    FieldSpec(type="text", ignore_punctuation=True, locale="tr_TR"),
    FieldSpec(type="number"),
    FieldSpec(type="currency", max_decimals=2),
    FieldSpec(type="currency", locale="de_DE"),
    FieldSpec(type="date"),
    FieldSpec(type="date", date_order="DMY"),
    FieldSpec(type="boolean"),
    FieldSpec(type="enum", values=["a", "May"]),
]

HOSTILE = [
    piece * (30_000 // len(piece))
    for piece in "1|1,|1 |111 |-|(1|a|a |a-\n|1 May | |\u0323\u0301\u0316|1万|一年".split("|")  # noqa: SIM905
]

_PIECES = [
    *"0159.,-/:()'%$€ \n\xa0\xad−٫٬٣５½²万億年月日元十eEkTxİßﬃ\u0301\u200b",
    "12", "000", "2026", "25.00", " ", "May", "mar", "März", "th", "RM", "CR", "million", "令和", "10:45",
    "한",
]  # fmt: skip


def noise(random, pieces):
    return "".join(random.choices(_PIECES, k=pieces))
