import numpy as np

from sibyl_hf.data.labels import Classes
from sibyl_hf.text import lexicon
from sibyl_hf.training.opinions import written_opinion

CLASSES = Classes.given(["negative", "positive"])


def test_no_opinion_is_repeated_before_all_have_been_given():
    count = 2 * sum(map(len, lexicon.sections("reviews").values()))
    texts = [written_opinion(number, 0, CLASSES)[0] for number in range(count + 1)]
    assert len(set(texts)) == count >= 3000 and texts[-1] == texts[0]
    assert written_opinion(0, 1, CLASSES)[0] != texts[0]


def test_the_labels_agree_with_the_lexicons_polar_words():
    polarity = lexicon.polarity()
    opinions = [written_opinion(number, 0, CLASSES) for number in range(1000)]
    sums = np.array([sum(polarity.get(word.strip(".,!"), 0) for word in text.lower().split()) for text, _ in opinions])
    is_praise = np.array([label == [0, 1] for _, label in opinions])
    # Many of them deny or concede, which a count of words gets wrong.
    assert ((sums > 0) == is_praise)[sums != 0].mean() > 0.75
