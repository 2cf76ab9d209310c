"""The labels of the built-in language model: ISO 639-1 codes where there is one, else 639-3."""

_LANGUAGES = """
    af Afrikaans, ak Akan, am Amharic, ar Arabic, as Assamese, az Azerbaijani, ba Bashkir,
    be Belarusian, bg Bulgarian, bn Bengali, bo Tibetan, br Breton, bs Bosnian, ca Catalan,
    ceb Cebuano, chr Cherokee, ckb Central Kurdish, cs Czech, cv Chuvash, cy Welsh, da Danish,
    de German, dv Divehi, ee Ewe, el Greek, en English, eo Esperanto, es Spanish, et Estonian,
    eu Basque, fa Persian, fi Finnish, fj Fijian, fo Faroese, fr French, fy Western Frisian,
    ga Irish, gd Scottish Gaelic, gl Galician, gn Guarani, gu Gujarati, ha Hausa, he Hebrew,
    hi Hindi, hr Croatian, ht Haitian Creole, hu Hungarian, hy Armenian, id Indonesian, ig Igbo,
    ilo Iloko, is Icelandic, it Italian, iu Inuktitut, ja Japanese, jv Javanese, ka Georgian,
    kab Kabyle, kk Kazakh, kl Kalaallisut, km Khmer, kn Kannada, ko Korean, ku Kurdish,
    ky Kyrgyz, la Latin, lb Luxembourgish, lg Ganda, ln Lingala, lo Lao, lt Lithuanian,
    lv Latvian, mg Malagasy, mi Māori, mk Macedonian, ml Malayalam, mn Mongolian, mr Marathi,
    ms Malay, mt Maltese, my Burmese, nb Norwegian Bokmål, ne Nepali, nl Dutch,
    nn Norwegian Nynorsk, nqo N’Ko, ny Nyanja, oc Occitan, om Oromo, or Odia, pa Punjabi,
    pl Polish, ps Pashto, pt Portuguese, qu Quechua, ro Romanian, ru Russian, rw Kinyarwanda,
    sat Santali, sd Sindhi, shn Shan, si Sinhala, sk Slovak, sl Slovenian, sm Samoan, sn Shona,
    so Somali, sq Albanian, sr Serbian, st Southern Sotho, su Sundanese, sv Swedish, sw Swahili,
    syr Syriac, ta Tamil, te Telugu, tg Tajik, th Thai, ti Tigrinya, tk Turkmen, tl Tagalog,
    tn Tswana, tr Turkish, ts Tsonga, tt Tatar, ug Uyghur, uk Ukrainian, ur Urdu, uz Uzbek,
    vi Vietnamese, wo Wolof, xh Xhosa, yi Yiddish, yo Yoruba, zgh Tamazight, zh Chinese, zu Zulu
"""

NAMES = dict(entry.strip().split(" ", 1) for entry in _LANGUAGES.split(","))
