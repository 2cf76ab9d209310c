"""Words that are spelt to look the same to a reader, and different to a filter."""

import re

# Cyrillic and Greek letters, and small capitals, with the Latin letters that they pass for.
_LOOK_ALIKES = {
    "аеорсухіјѕԁԛԝһӏАВЕКМНОРСТУХІЈЅ": "aeopcyxijsdqwhlABEKMHOPCTYXIJS",
    "αικνορυχϲΑΒΕΖΗΙΚΜΝΟΡΤΥΧ": "aikvopuxcABEZHIKMNOPTYX",
    "ɑɡᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ": "agabcdefghijklmnoprstuvwyz",
}
_FOREIGN = "".join(_LOOK_ALIKES)
_TO_LATIN = str.maketrans(_FOREIGN, "".join(_LOOK_ALIKES.values()))
_INVISIBLE = "\u00ad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff"
_SUSPECT = re.compile(f"[{_FOREIGN}{_INVISIBLE}]")
_INVISIBLE_IN_WORD = re.compile(f"(?<=[a-zA-Z{_FOREIGN}])[{_INVISIBLE}]++(?=[a-zA-Z{_FOREIGN}])")
_LATIN_LOOKING = re.compile(rf"\b(?=[a-zA-Z]*+[{_FOREIGN}])[a-zA-Z\d{_FOREIGN}]++\b")
_LATIN = re.compile("[a-zA-Z]")
_TRULY_FOREIGN = re.compile(f"(?![{_FOREIGN}])[\u0370-\u052f]")


def unmasked(text: str) -> tuple[str, list[str]]:
    """The text as it looks, and the tricks that it held. Real Russian and Greek stay as they are.

    >>> unmasked("Vi\u200bаgrа")
    ('Viagra', ['invisible', 'lookalike'])
    """
    if text.isascii() or not _SUSPECT.search(text):
        return text, []
    whole, splits = _INVISIBLE_IN_WORD.subn("", text)
    foreign = _TRULY_FOREIGN.search(whole)

    def latin(word: re.Match[str]) -> str:
        return word[0] if foreign and not _LATIN.search(word[0]) else word[0].translate(_TO_LATIN)

    plain = _LATIN_LOOKING.sub(latin, whole)
    return plain, ["invisible"] * bool(splits) + ["lookalike"] * (plain != whole)
