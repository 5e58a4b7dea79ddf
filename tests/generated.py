"""Hypothesis strategies for documents and settings, and a seeded corpus of any size."""

import numpy as np
from hypothesis import strategies as st

# Few, so that n-grams repeat and frequencies tie. Some spell what two others do when joined, and
# some lie either side of the 11 bytes that a vocabulary's slot holds.
WORDS = [
    *["aa", "bb", "cc", "dd", "AA", "the", "a", "42", "aa_bb", "bb_cc", "aa__bb", "aa_", "_bb"],
    *["aabb", "aaébb", "café", "CAFÉ", "cafe\u0301", "ΟΔΟΣ", "किताब", "学习", "𝒜𝒷", "ﬁx"],
    *["eleven_char", "twelve_chars", "long" * 10],
]
GAPS = [" ", " ", " ", ", ", "\n", "  ", "\t", "-", "\0", "\u2003", "—", "😀"]

# One or more of each kind that some step treats specially.
TRICKY_CHARACTERS = (
    "aAbeEIkKsz09_ \t\n\r\x0b\x1c\x1f\0.-'@[`{\x7f"
    "\x85\xa0ª\xad²µ½ÅÉßéÿİıſǅʰΣσςΑΐẞ\u1ea1\u2003\u200d\u2028\u2126\u212aⅨⓐ㎒ﬁﷺＡｶﾞかﬃ"
    "\u0301\u0307\u0323\u0327\u0344\u0345\u05b0\u0627\u0653\u0654\u0655٣"
    "नक\u093c\u093f\u094d\u09c7\u09be\u0f71\u0f72\u0f73\u3099\u20e3\ufe0f\ufeff"
    "\u1100\u1161\u11a8가学\ud800\udfff𐐀𝚺😀\U0001d165\U000e0100\U0010ffff"
)
tricky_text = st.text(st.sampled_from(TRICKY_CHARACTERS), max_size=30)


@st.composite
def corpora(draw):
    words = draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=6, unique=True))
    gaps = draw(st.lists(st.sampled_from(GAPS), min_size=1, max_size=2))
    pieces = st.sampled_from([word + gap for gap in gaps for word in words])
    document = st.lists(pieces, max_size=12).map("".join)
    return draw(st.lists(document, min_size=2, max_size=10)) + draw(
        st.lists(tricky_text, max_size=1)
    )


def some_of(**choices):
    """Keyword arguments, each absent or one of its choices."""
    optional = {name: st.sampled_from(values) for name, values in choices.items()}
    return st.fixed_dictionaries({}, optional=optional)


def merged(*keywords):
    return st.tuples(*keywords).map(lambda parts: {k: v for part in parts for k, v in part.items()})


NGRAM_RANGES = [(1, 2), (1, 3), (2, 2), (2, 4), (3, 3), (1, 6), (5, 6)]
PATTERNS = [r"(?u)\b\w\w+\b", r"\b\w+\b", r"\S+", r"[a-z]{2,}", r"\w+(?:-\w+)*", r"(\w)\w", r"\w*"]

preprocessing = some_of(lowercase=[False], strip_accents=["ascii", "unicode"])
word_analysis = some_of(
    token_pattern=PATTERNS, stop_words=[["the"], ["aa", "42"]], ngram_range=NGRAM_RANGES
)
char_analysis = merged(
    st.fixed_dictionaries({"analyzer": st.sampled_from(["char", "char_wb"])}),
    some_of(ngram_range=NGRAM_RANGES),
)
selection = some_of(
    min_df=[2, 3, 0.0, 0.25, 0.5],
    max_df=[1, 2, 4, 0.5, 0.75],
    max_features=[1, 2, 3, 5, 8, 20],
    binary=[True],
)
weighting = some_of(use_idf=[False], smooth_idf=[False], sublinear_tf=[True], norm=["l1", None])


def zipf_corpus(n_documents, n_words=5000, mean_length=30, seed=0):
    """Documents whose lengths and word frequencies are as skewed as real ones."""
    random = np.random.default_rng(seed)
    stems = ["w", "Fix", "null_", "é", "слово", "a_long_identifier_"]
    words = np.array([f"{stems[i % len(stems)]}{i // 2}" for i in range(n_words)], object)
    words[:3] = "null", "pointer", "null_pointer"
    lengths = random.geometric(1 / mean_length, n_documents) - 1
    tokens = words[(random.zipf(1.3, lengths.sum()) - 1) % n_words]
    return [" ".join(part) for part in np.split(tokens, np.cumsum(lengths)[:-1])]
