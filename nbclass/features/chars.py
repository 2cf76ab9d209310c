"""The character cutter: the words of a text that are language, and their n-grams."""

from inspect import unwrap

import numpy as np
from numpy.typing import NDArray

from bncore.jit import empty, inline, kernel

from .alphabet import KIND, SPACE, UNSPACED, Units, fold, table
from .keys import GROUP, NGRAMS, Features, extend, finish
from .noise import erase
from .texts import Batch
from .words import Tokens, tokenize

LONGEST = 4  # going up to five gained no accuracy, and doubled the model


def cut(batch: Batch) -> Features:
    """Each word, and the n-grams of each stretch: a word, or a run of unspaced characters."""
    folded, tokens = plain_words(batch)
    _, bounds, starts, ends = tokens
    unspaced = folded.units[starts] & KIND == UNSPACED
    opens = np.ones(len(starts) + 1, np.bool_)
    opens[1:-1] = ~(unspaced[1:] & unspaced[:-1] & (starts[1:] == ends[:-1]))
    opens[bounds] = True
    firsts = np.flatnonzero(opens)
    grams = ngrams(folded.units, starts[firsts[:-1]], ends[firsts[1:] - 1])
    return _combine(tokens, folded.origins, firsts, *grams)


def plain_words(batch: Batch) -> tuple[Units, Tokens]:
    """Each document's words, outside addresses, markup, codes and a mail message's headers."""
    return _read_words(batch.codes, batch.bounds, batch.fields, batch.documents, table())


# Each step is a kernel of its own. Joined in one, they cost a short text only one call.
_fold, _tokenize = inline(unwrap(fold)), inline(unwrap(tokenize))


@inline
def read_words(
    codes: NDArray[np.uint32],
    parts: NDArray[np.int64],
    fields: NDArray[np.int64],
    documents: NDArray[np.int64],
    alphabet: NDArray[np.int32],
) -> tuple[Units, Tokens]:
    """`plain_words`, for kernels."""
    folded = _fold(codes, parts, alphabet)
    erase(folded, codes, fields)
    keys, of_part, starts, ends = _tokenize(folded, False)
    bounds = empty(len(documents), np.int64)
    for document in range(len(documents)):
        bounds[document] = of_part[documents[document]]
    return folded, Tokens(keys, bounds, starts, ends)


_read_words = kernel(steps=lambda codes, *_: 4 * len(codes))(read_words)


@kernel(steps=lambda _, starts, ends: 8 * LONGEST * len(starts))
def ngrams(
    units: NDArray[np.int32], starts: NDArray[np.int32], ends: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The n-grams of the words `units[starts[i]:ends[i]]`, each with a space on either side.

    Word i has `keys[bounds[i]:bounds[i + 1]]`: for each of its units, and then for the closing
    space, the n-grams that end there, shortest first.
    """
    bounds = empty(len(starts) + 1, np.int64)
    bounds[0] = 0
    for word in range(len(starts)):
        bounds[word + 1] = bounds[word] + LONGEST * (ends[word] - starts[word] + 1) - 3
    keys = empty(bounds[len(starts)] + 1, np.int64)
    for word in range(len(starts)):
        n, start, end = bounds[word], starts[word], ends[word]
        one, two, three = extend(1, SPACE), 0, 0
        for at in range(start, end + 1):
            unit = units[at] if at < end else SPACE
            one, two, three, four = (
                extend(1, unit),
                extend(one, unit),
                extend(two, unit),
                extend(three, unit),
            )
            keys[n], keys[n + 1] = finish(one, NGRAMS), finish(two, NGRAMS + 1)
            keys[n + 2], keys[n + 3] = finish(three, NGRAMS + 2), finish(four, NGRAMS + 3)
            n += min(at - start + 2, LONGEST)  # the next overwrites those that began too early
    return keys[:-1], bounds


@kernel(steps=lambda tokens, origins, firsts, grams, _: 3 * len(grams))
def _combine(
    tokens: Tokens,
    origins: NDArray[np.int32],
    firsts: NDArray[np.int64],
    grams: NDArray[np.int64],
    of_stretch: NDArray[np.int64],
) -> Features:
    """Lay out each stretch's words and then its n-grams. Stretch i begins at token `firsts[i]`."""
    room = len(grams) + len(tokens.keys)
    keys, starts, ends = empty(room, np.int64), empty(room, np.int32), empty(room, np.int32)
    bounds = empty(len(tokens.bounds), np.int64)
    n = stretch = bounds[0] = 0
    for document in range(len(bounds) - 1):
        while firsts[stretch] < tokens.bounds[document + 1]:
            start, end = tokens.starts[firsts[stretch]], tokens.ends[firsts[stretch + 1] - 1]
            for token in range(firsts[stretch], firsts[stretch + 1]):
                keys[n], starts[n] = tokens.keys[token], origins[tokens.starts[token]]
                ends[n] = _closes(origins, tokens.ends[token])
                n += 1
            reached = start
            for key in grams[of_stretch[stretch] : of_stretch[stretch + 1]]:
                length = (key & GROUP) - NGRAMS + 1
                reached += length == 1
                keys[n], starts[n] = key, origins[max(reached - length, start)]
                ends[n] = _closes(origins, min(reached, end))
                n += length > 1 or reached <= end  # the closing space alone tells nothing
            stretch += 1
        bounds[document + 1] = n
    return Features(keys[:n], bounds, starts[:n], ends[:n])


@inline
def _closes(origins: NDArray[np.int32], end: int) -> int:
    """Where units that stop at `end` stop in the text, even within one character's expansion."""
    return max(origins[end], origins[end - 1] + 1)  # type: ignore[no-any-return]
