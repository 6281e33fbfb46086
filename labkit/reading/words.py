"""Compare texts by the stems of their words."""

import re
import unicodedata
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

_FILLER = """a about an and are as at be by can do does for from has have how i if in is it its many me much
my of on or query s that the their there this to was were what when where which who will with you"""
FILLER = frozenset(_FILLER.split())


def words_in(text: str) -> list[str]:
    """In lower case and with no accents. A name such as get_shipDate or C-102 falls into its parts."""
    bare = re.sub("[\u0300-\u036f]|['’]s\\b", "", unicodedata.normalize("NFKD", text))
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", bare).casefold())


def stems(text: str) -> list[str]:
    return [_stem(word) for word in words_in(text)]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return EnglishStemmer().stemWord(word)  # A stemmer keeps state, so threads cannot share one.


def content_stems(text: str) -> set[str]:
    return {_stem(word) for word in words_in(text) if word not in FILLER}
