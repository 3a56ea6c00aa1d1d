"""Made-up English with a real vocabulary's spread, since a few words repeated would flatter an index."""

import itertools
import random
from functools import cache

CLAUSE = "Either party may terminate this agreement by giving a notice period of 75 days in writing."
ANSWER = ["75 days"]
_COMMON = (
    "the of and to a in that is for it as with be on by not or are this at from which an have shall any all may each "
    "such under other must been will its their when than within between where after before if no party period notice "
    "agreement costs days work report service"
)
_ONSETS = "b c d f g h l m n p r s t v br ch cl cr dr fl gr pl pr sh st tr"
_RIMES = "a e i o u al an ar el en er il in ol on or um ur"
_ENDINGS = ("", "", "", "s", "s", "ed", "ing", "ly", "tion", "ment", "able")
_VOCABULARY_SIZE = 30_000


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    """Words and their cumulative weights, by Zipf's law."""
    rng, words = random.Random(0), dict.fromkeys(_COMMON.split())
    syllables = [onset + rime for onset in _ONSETS.split() for rime in _RIMES.split()]
    while len(words) < _VOCABULARY_SIZE:
        words["".join(rng.choices(syllables, k=rng.choice((1, 2, 2, 2, 3)))) + rng.choice(_ENDINGS)] = None
    return list(words), list(itertools.accumulate(1 / (rank + 2) for rank in range(len(words))))


def words(rng: random.Random, number: int) -> list[str]:
    vocabulary, weights = _vocabulary()
    return rng.choices(vocabulary, cum_weights=weights, k=number)


def title(rng: random.Random) -> str:
    return " ".join(words(rng, rng.randint(2, 5))).title()


def sentence(rng: random.Random) -> str:
    chosen = words(rng, rng.randint(8, 28))
    if rng.random() < 0.5:
        chosen[len(chosen) // 2] += ","
    if rng.random() < 0.2:
        chosen[2] = f"{rng.randint(2, 40_000):,}"
    return " ".join(chosen).capitalize() + "."


def paragraph(rng: random.Random, sentences: int) -> str:
    return " ".join(sentence(rng) for _ in range(sentences))
