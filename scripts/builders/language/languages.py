"""Which languages the model has, and what is assumed about them before any text is read."""

import functools
import json
import re

from nbclass.languages.names import NAMES

from .packages import npm

# Left out, because the sources hold too little of them to tell them from a larger neighbour:
# Asturian, Aymara, Bambara, Friulian, Fula, Northern Sotho, Sango, Sanskrit, Sardinian and Tongan.
BY_SCRIPT = {
    "Arabic": "ar ckb fa ps sd ug ur",
    "Armenian": "hy",
    "Bengali": "as bn",
    "Canadian_Aboriginal": "iu",
    "Cherokee": "chr",
    "Cyrillic": "ba be bg cv kk ky mk mn ru sr tg tt uk uz",
    "Devanagari": "hi mr ne",
    "Ethiopic": "am ti",
    "Georgian": "ka",
    "Greek": "el",
    "Gujarati": "gu",
    "Gurmukhi": "pa",
    "Han": "ja zh",
    "Hangul": "ko",
    "Hebrew": "he yi",
    "Hiragana": "ja",
    "Kannada": "kn",
    "Katakana": "ja",
    "Khmer": "km",
    "Lao": "lo",
    "Latin": """af ak az br bs ca ceb cs cy da de ee en eo es et eu fi fj fo fr fy ga gd gl gn ha hr
        ht hu id ig ilo is it jv kab kl ku la lb lg ln lt lv mg mi ms mt nb nl nn ny oc om pl pt qu
        ro rw sk sl sm sn so sq st su sv sw tk tl tn tr ts uz vi wo xh yo zu""",
    "Malayalam": "ml",
    "Myanmar": "my shn",
    "Nko": "nqo",
    "Ol_Chiki": "sat",
    "Oriya": "or",
    "Sinhala": "si",
    "Syriac": "syr",
    "Tamil": "ta",
    "Telugu": "te",
    "Thaana": "dv",
    "Thai": "th",
    "Tibetan": "bo",
    "Tifinagh": "zgh",
}
SCRIPTS = {
    code: tuple(script for script, codes in BY_SCRIPT.items() if code in codes.split())
    for code in NAMES
}

# The log of each language's prior. These have few writers or a larger neighbour, and need a more
# telling text to win. Most short Indonesian texts are good Malay too, which has fewer writers.
_SMALLER = """ak as ba br ceb ckb cv ee fj fo fy gd gl gn ha ht ig ilo jv kab kl ku ky lb ln mg mt
    ne ny oc om ps qu rw sd shn sm su tg ti tk tt ug uz wo yi"""
LOG_PRIORS = {code: -2.0 if code in _SMALLER.split() else 0.0 for code in NAMES} | {"id": 0.5}

# A language with few sources, the relative whose words it borrows, and their share of its text.
RELATIVES = {
    "af": ("nl", 0.3),
    "ceb": ("tl", 0.8),
    "gl": ("pt", 0.3),
    "nn": ("nb", 0.25),
    "oc": ("ca", 0.3),
}

_ALIASES = {name: code for code, name in NAMES.items()} | {
    "fil": "tl",
    "no": "nb",
    "zlm": "ms",
    "Haitian": "ht",
    "Norwegian_Bokmal": "nb",
    "Norwegian_Nynorsk": "nn",
    "West_Frisian": "fy",
}


def code_of(locale: str) -> str | None:
    """The label for what a source calls `pt_BR`, `por` or `Portuguese`, if the model has it."""
    language = locale if locale in _ALIASES else re.split("[-_]", locale)[0]
    if language not in NAMES:
        language = _standard_codes().get(language, language)
    code = _ALIASES.get(language, language)
    return code if code in NAMES else None


@functools.cache
def _standard_codes() -> dict[str, str]:
    [(_, data)] = npm("cldr-core", "49.0.0", r"supplemental/(aliases)\.json")
    aliases = json.loads(data)["supplemental"]["metadata"]["alias"]["languageAlias"]
    return {old: new["_replacement"] for old, new in aliases.items()}
