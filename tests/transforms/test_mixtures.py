from collections import Counter

import pytest
from helpers import labelled, topics
from hypothesis import given
from hypothesis import strategies as st

import sibyl_hf as sibyl

MIXTURES = [sibyl.TextMix, sibyl.SentMix, sibyl.WordMix]


def mix(kind, first, second, **options):
    return kind(pool=labelled([second], [1], ["a", "b"]), **options)({"text": first, "label": 0})


@pytest.mark.parametrize(
    ("kind", "sizes", "label"), [(sibyl.TextMix, (3, 15), [0.17, 0.83]), (sibyl.WordMix, (4, 8), [0.33, 0.67])]
)
def test_word_counts_of_the_papers_table_9_give_its_labels(kind, sizes, label):
    assert [round(share, 2) for share in mix(kind, "x " * sizes[0], "y " * sizes[1])["label"]] == label


@pytest.mark.parametrize("kind", MIXTURES)
@given(first=st.integers(1, 60), second=st.integers(1, 60), limit=st.integers(2, 80))
def test_the_label_is_the_word_share_of_what_is_left_after_trimming(kind, first, second, limit):
    row = mix(kind, "Xx xx.  " * first, "Yy\nyy! " * second, max_words=limit)
    counts = Counter(word[0].lower() for word in row["text"].split())
    assert counts.total() == min(limit, 2 * (first + second))
    assert row["label"] == pytest.approx([counts["x"] / counts.total(), counts["y"] / counts.total()])


def test_sentmix_moves_whole_sentences():
    sentences = ["Dr. Lee paid $3.50 in the U.K. today.", "See a.org/x.html now!", "Was it late?", "No."]
    texts = {
        mix(sibyl.SentMix, " ".join(sentences[:2]), " ".join(sentences[2:]), seed=seed)["text"] for seed in range(30)
    }
    assert len(texts) > 8 and all(sentence in text for text in texts for sentence in sentences)


def pair_counts(transform):
    labels = topics(200).map(transform, batched=True)["label"]
    return Counter(tuple(index for index, share in enumerate(label) if share) for label in labels)


def test_pairs_restrict_and_weight_the_mixes():
    assert pair_counts(sibyl.TextMix(pairs=[("red", "blue")])) == {(0, 2): 400, (1,): 200, (3,): 200}
    weighted = pair_counts(sibyl.TextMix(pairs={(0, 1): 4, (0, 2): 1}))
    assert 3 < weighted[0, 1] / weighted[0, 2] < 5.5
