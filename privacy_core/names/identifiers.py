"""When two spellings are the same identifier. Each purpose has one degree of strictness:

    patient_key   Is this the same patient?           PT-01 = pt.01, and 01005 = 1005 = 1005.0
    join_key      Which row of another file is this?  also X1005 = 1005, as R writes it
    search_code   Does a real one stand in a text?    also PT-01 = PT1

Each reads one identifier by itself, which the proof of a protected release relies on.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

# MRN-00123 is ("mrn", 123), 123 is ("", 123), and an identifier that ends in no number has -1.
Code = tuple[str, int]
MASK = "[withheld]"

_WORD = re.compile(r"[^\W_]+")
_JOINED_WORDS = re.compile(r"[^\W_]+(?:[-_.][^\W_]+)*")
_NUMBERED = re.compile(r"(.*?)([0-9]{1,18})", re.DOTALL)
_FILLING_NUMBER = re.compile(r"0{1,18}|-?9{3,18}|-[19]|-99")
_FILLING_WORDS = re.compile(
    r"|unk(nown)?|missing|none|n a|not \w+|no id|tbd|pending|anon(ymous)?|redacted|withheld|x{3,}"
    r"|unbekannt|inconnue?|desconocid[oa]|sconosciut[oa]|onbekend"
)
_SHORTEST_CODE = 4
_SHORTEST_NUMBER = 6
_MOST_WORDS = 8  # a whole TCGA barcode has seven


def patient_key(text: str) -> str:
    """Ignores case, the kind of punctuation, leading zeros and a closing .0. 1-11 and 11-1 stay apart."""
    dotted = re.sub(r"[\W_]", ".", re.sub(r"^(\d+)\.0+$", r"\1", text).casefold())
    return re.sub(r"^0+(?=\d)", "", dotted)


def join_key(text: str) -> str:
    """Also ignores the X that R puts before a number. Trust it only where one candidate fits."""
    return re.sub(r"^x0*(?=\d)", "", patient_key(text))


def fillers(texts: Sequence[str], rows: Sequence[int]) -> set[str]:
    """Those of a column's distinct identifiers, each in so many rows, that stand for one that was not known."""
    keys = set(map(patient_key, texts))
    numbered = {text: count for text, count in zip(texts, rows, strict=True) if re.search(r"\d", text)}
    # A code may happen to have no digit, but then it has no more rows than other patients have.
    most_rows = max(numbered.values()) if len(numbered) > len(texts) / 2 else max(rows, default=0)

    def is_filler(text: str, count: int) -> bool:
        if _FILLING_NUMBER.fullmatch(text):  # unless the patients are counted through it
            return keys.isdisjoint(str(int(text) + step) for step in (-1, 1))
        return bool(_FILLING_WORDS.fullmatch(" ".join(words_of(text)))) or count > most_rows

    return set(compress(texts, map(is_filler, texts, rows)))


def search_code(text: str) -> Code:
    """Ignores case, all punctuation and the zeros before the last number, so that a leak is not missed."""
    plain = text.casefold() if text.isalnum() else "".join(words_of(text))
    found = _NUMBERED.fullmatch(plain)
    return (found[1], int(found[2])) if found else (plain, -1)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def word_runs(text: str, longest: int = _MOST_WORDS) -> Iterator[list[str]]:
    """Each run of whole words, any of which may be an identifier, as in "copy of TCGA-A2-A04P-01"."""
    words = words_of(text)
    for start in range(len(words)):
        for stop in range(start + 1, min(start + longest, len(words)) + 1):
            yield words[start:stop]


def telling_codes(texts: Iterable[str]) -> frozenset[Code]:
    """The codes of those identifiers that are long enough not to turn up in a text by chance."""
    codes = set()
    for text in texts:
        stem, number = code = search_code(text)
        if len(text) >= (_SHORTEST_CODE if stem else _SHORTEST_NUMBER) and any(map(str.isdigit, text)):
            codes.add(code)
            if len(str(number)) >= _SHORTEST_NUMBER:
                codes.add(("", number))
    return frozenset(codes)


def masked(text: str, codes: frozenset[Code]) -> str:
    """The text with MASK for each word that holds one of these codes, as ctgan_without_PT-0042 does."""

    def mask(word: re.Match[str]) -> str:
        runs = map("".join, word_runs(word[0]))
        return (
            MASK if any(len(run) >= _SHORTEST_CODE and search_code(run) in codes for run in runs) else word[0]
        )

    return _JOINED_WORDS.sub(mask, text) if codes else text


def is_series(labels: Sequence[str]) -> bool:
    """Whether the labels were issued by one scheme, as identifiers are and gene symbols are not."""
    numbered = [label for label in labels if re.search(r"\d", label)]
    stems = {re.sub(r"\d+", "", label) for label in numbered}
    if len(numbered) >= 0.8 * len(labels) and len(stems) <= max(2, len(labels) // 8):
        return True
    length, count = Counter(map(len, labels)).most_common(1)[0]
    return length >= 6 and len(labels) >= 4 and count >= 0.9 * len(labels)
