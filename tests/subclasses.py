"""Mixins that change a vectorizer's analysis, whether it is ours or scikit-learn's."""


class Analyzing:
    def build_analyzer(self):
        analyze = super().build_analyzer()
        return lambda document: (term[:4] for term in analyze(document))


class Tokenizing:
    def build_tokenizer(self):
        tokenize = super().build_tokenizer()
        return lambda text: tokenize(text)[::-1]


class Preprocessing:
    def build_preprocessor(self):
        preprocess = super().build_preprocessor()
        return lambda text: preprocess(text).replace("bug", "defect")


class Decoding:
    def decode(self, doc):
        return super().decode(doc).partition(":")[2]


class Stopping:
    def get_stop_words(self):
        return {"fix", *super().get_stop_words()}


MIXINS = [Analyzing, Tokenizing, Preprocessing, Decoding, Stopping]
SETTINGS = {"ngram_range": (1, 2), "stop_words": ["the"], "strip_accents": "ascii"}
DOCUMENTS = ["Parser: Fix the café BUG", b"docs: fix parsing of bugs", "no prefix"]


def subclass(mixin, base):
    return type(mixin.__name__, (mixin, base), {})
