"""Build the built-in language model. The packages, about 400 MB, are downloaded only once."""

import argparse
from pathlib import Path

import numpy as np

from bncore.jit import compile_from_now_on
from nbclass import storage
from nbclass.features.alphabet import spell
from nbclass.languages import Languages

from .languages import LOG_PRIORS
from .tables import LABELS, ngram_table, word_table
from .vocabulary import Vocabulary, count_words, estimate

BYTES = 19_800_000  # of arrays, which leaves the file under 20 MB
NAMED_WORDS = 10  # of each language, for `query --suggest` to choose from


def assemble(vocabularies: dict[str, Vocabulary]) -> Languages:
    ngrams = ngram_table(vocabularies)
    known, floors = word_table(vocabularies, ngrams, BYTES - sum(part.nbytes for part in ngrams))
    commonest = (each.words.nlargest(NAMED_WORDS, "p").word for each in vocabularies.values())
    named = frozenset(spell(word) for words in commonest for word in words)
    odds = np.exp([LOG_PRIORS[code] for code in LABELS])
    return Languages(tuple(LABELS), odds, known, floors, ngrams, named)


def main() -> None:
    parser = argparse.ArgumentParser("scripts/build-language", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=storage.locate("language"))
    output = parser.parse_args().output
    compile_from_now_on()
    counts = count_words()
    english = counts["en"].frequencies / counts["en"].frequencies.sum()
    print("Mixing the sources, and choosing the words", flush=True)
    model = assemble({code: estimate(code, counts[code], english) for code in LABELS})
    output.unlink(missing_ok=True)
    storage.save(model, output)
    print(
        f"{output}: {len(model.labels)} languages, {len(model.known.keys):,} words, "
        f"{len(model.ngrams.keys):,} n-grams, {output.stat().st_size / 1e6:.1f} MB"
    )


if __name__ == "__main__":
    main()
