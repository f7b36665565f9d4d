"""What particular transforms do to particular kinds of text."""

import re

import pytest
from datasets import Dataset
from helpers import labelled

import sibyl_hf as sibyl
from sibyl_hf.text import lexicon
from sibyl_hf.text.edits import differences

CLASSES = ["neg", "pos"]


def outputs(kind, text, seeds=25, **options):
    return {kind(seed=seed, **options)(text) for seed in range(seeds)}


def moved(kind, text, label, classes=CLASSES, **options):
    row = kind(classes=classes, **options)({"text": text, "label": label})
    return row["text"], row["label"]


@pytest.mark.parametrize("text", ["Build 4.7.12 costs $3.50, okay?", "Lovely soup  ! Truly ; yes"])
def test_one_typo_changes_one_character(text):
    for result in outputs(sibyl.RandomSwapQwerty, text):
        assert sum(a != b for a, b in zip(text, result, strict=True)) == 1


@pytest.mark.parametrize("rate", [0.1, 0.5, 1.0])
def test_the_rate_is_a_share_of_the_words(rate):
    for result in outputs(sibyl.RandomCharDel, " ".join(["table"] * 40), rate=rate, task="topic"):
        assert 40 - result.split().count("table") == 40 * rate


def test_a_typo_never_makes_a_negation():
    assert not {"not", "no"} & {
        word for text in outputs(sibyl.RandomCharDel, "knot now note", 60) for word in text.split()
    }


def test_deletion_spares_a_protected_phrase():
    results = outputs(sibyl.WordDeletion, "Flights to San Marino were late", protect="San Marino")
    assert len(results) > 1 and all("San Marino" in text and "  " not in text for text in results)


def test_synonyms_keep_the_rest_and_agree_with_it():
    assert outputs(sibyl.ChangeSynonym, "The U.K. branch isn't big") == {"The U.K. branch isn't large"}
    assert outputs(sibyl.ChangeSynonym, "A huge crowd.") == {"An enormous crowd.", "An immense crowd."}
    assert outputs(sibyl.ChangeSynonym, "We saw THE MOVIES.") == {"We saw THE FILMS."}
    assert outputs(sibyl.ChangeSynonym, "She bought a lamp.") == {"She purchased a lamp."}
    assert all(
        re.fullmatch(r"  a   \w+    lake ", text) for text in outputs(sibyl.ChangeSynonym, "  a   calm    lake ")
    )
    assert outputs(sibyl.ChangeSynonym, "Wait a little, it is in it.") == {"Wait a little, it is in it."}


def test_flipping_the_only_opinion_gives_the_other_class():
    for seed in range(10):
        text, label = moved(sibyl.ChangeAntonym, "The Tuesday tram to Ghent was clean", 1, seed=seed)
        assert text.split()[-1] in ("dirty", "filthy") and label == [1, 0]
    assert moved(sibyl.ChangeAntonym, "Tuesday tram", 1) == ("Tuesday tram", [0, 1])


def test_every_opinion_flips_and_a_part_gives_a_soft_label():
    text = "Great food. Friendly staff. Clean rooms. Lovely views. Excellent wine."
    flipped, label = moved(sibyl.ChangeAntonym, text, 1)
    assert label == [1, 0] and sum(kind == "added" for _, kind in differences(text, flipped)) == 5
    assert moved(sibyl.ChangeAntonym, text, 1, protect=["great", "friendly", "clean", "lovely"])[1] == pytest.approx(
        [0.2, 0.8]
    )


PLOT = "The story follows two sisters who drive from Leeds to the coast in the spring. " * 5
"""Enough words to make a review long, with no opinion among them."""
PRAISE = "The cast is great. The script is excellent. The music is lovely. The ending is wonderful. The set is superb."
BLAME = "The cast is awful. The script is terrible. The music is bad. The ending is boring. The sets are ugly."
FOUR_STAY = ["cast is great", "script is excellent", "music is lovely", "ending is wonderful"]


@pytest.mark.parametrize("kind", [sibyl.ChangeAntonym, sibyl.AddNegation])
def test_a_long_text_changes_sides_or_barely_moves_but_is_never_left_mixed(kind):
    review = PLOT + PRAISE
    assert moved(kind, review, 1)[1] == [1, 0]

    text, label = moved(kind, review, 1, protect=FOUR_STAY)
    assert text != review and 0.8 < label[1] < 1  # One opinion of five would give 0.8, but the plot counts too.

    two_stay = FOUR_STAY[:2]
    assert moved(kind, review, 1, protect=two_stay) == (review, [0, 1])
    assert moved(kind, PRAISE, 1, protect=two_stay)[1] == pytest.approx([0.6, 0.4])


def test_a_few_flips_do_not_turn_a_text_that_mostly_says_other_things():
    review = PLOT * 4 + PRAISE
    assert moved(sibyl.ChangeAntonym, review, 1) == (review, [0, 1])


def test_a_long_text_that_is_already_divided_is_not_tipped():
    review = f"{PLOT}{PRAISE} {BLAME}"
    assert moved(sibyl.ChangeAntonym, review, 1, protect=FOUR_STAY)[0] == review


def test_denying_its_complaints_does_not_make_a_long_review_praise():
    review = PLOT + BLAME
    assert moved(sibyl.AddNegation, review, 0) == (review, [1, 0])
    assert moved(sibyl.ChangeAntonym, review, 0)[1] == [0, 1]


def test_flips_do_not_cancel():
    assert moved(sibyl.ChangeAntonym, "You know how much I love it.", 1) == ("You know how much I hate it.", [1, 0])
    assert moved(sibyl.AddNegation, "It is not good.", 0) == ("It is not good.", [1, 0])


def test_a_longer_scale_is_mirrored():
    assert moved(sibyl.ChangeAntonym, "It was good.", 0, ["positive", "negative", "neutral"])[1] == [0, 1, 0]
    assert moved(sibyl.ChangeAntonym, "It was good.", 3, [f"{n} stars" for n in range(1, 6)])[1] == [0, 1, 0, 0, 0]
    with pytest.raises(ValueError, match="classes="):
        moved(sibyl.ChangeAntonym, "It was good.", 0, ["joy", "anger", "fear"], task="sentiment")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("She stole the egg.", "She did not steal the egg."),
        ("He wants some tea too.", "He does not want any tea either."),
        ("They have seen it.", "They have not seen it."),
        ("It's late.", "It's not late."),
        ("We can swim.", "We cannot swim."),
        ("I always walk.", "I never walk."),
        ("She has a car.", "She does not have a car."),
    ],
)
def test_adding_a_negation_is_grammatical(before, after):
    assert sibyl.AddNegation()(before) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("He didn't actually steal the egg either.", "He actually stole the egg too."),
        ("She doesn't ever want any tea.", "She wants some tea."),
        ("We won't go.", "We will go."),
        ("it ca n't swim at all .", "it can swim ."),
        ("Don't open it.", "Open it."),
        ("It is not only late.", "It is not only late."),
        ("Isn't it late?", "Isn't it late?"),
    ],
)
def test_removing_a_negation_leaves_no_debris(before, after):
    assert sibyl.RemoveNegation()(before) == after


def test_negation_moves_a_sentiment_label():
    assert moved(sibyl.AddNegation, "It is one of the worst films.", 0) == ("It is not one of the worst films.", [0, 1])
    assert moved(sibyl.AddNegation, "Great battery life.", 1) == ("Battery life is not great.", [1, 0])
    assert moved(sibyl.RemoveNegation, "I did not like it.", 0) == ("I liked it.", [0, 1])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Loved this place.", "Did not love this place."),
        ("I would highly recommend it.", "I would not recommend it."),
        ("Highly recommended.", "Not recommended."),
        ("Would buy again.", "Would not buy again."),
        ("Will be back!", "Will not be back!"),
        ("The case is well made and fits perfectly.", "The case is not well made and does not fit perfectly."),
        ("I found the menus intuitive.", "I did not find the menus intuitive."),
        ("Best tacos in town!", "Not the best tacos in town!"),
        ("super cute and comfy", "not cute or comfy"),
        ("Great place to eat.", "Not a great place to eat."),
        ("It is a pretty good film.", "It is not a good film."),
        ("Fast shipping, good price", "Shipping is not fast, price is not good"),
    ],
)
def test_praise_is_negated_in_each_frame(before, after):
    assert moved(sibyl.AddNegation, before, 1) == (after, [1, 0])


@pytest.mark.parametrize(
    ("text", "label", "flips"),
    [
        ("Sometimes the screen is terrible.", 0, False),
        ("However, the screen is terrible.", 0, True),
        ("Great phone. I plan to buy it again.", 1, False),
    ],
)
def test_a_hedge_or_a_plan_to_buy_again_blocks_a_flip(text, label, flips):
    assert (moved(sibyl.ChangeAntonym, text, label)[0] != text) == flips


def test_a_promise_to_return_is_an_opinion():
    assert moved(sibyl.RemoveNegation, "We won't be back.", 0) == ("We will be back.", [0, 1])
    assert moved(sibyl.ChangeAntonym, "Great food, will be back.", 1) == ("Great food, will be back.", [0, 1])


@pytest.mark.parametrize(
    "text", ["word", "two words", "two words.", "extraordinary ", "\n \n word", "a few words \n \n"]
)
def test_deletion_leaves_a_word(text):
    assert sibyl.WordDeletion(rate=1.0)(text).strip(" \n.")


def test_contractions_both_ways():
    assert (
        sibyl.ExpandContractions()("Ann's sure it's been fine. Don't you? I won't.")
        == "Ann's sure it has been fine. Do you not? I will not."
    )
    assert (
        sibyl.ContractContractions()("I have a cat. It is not what it is. We have won.")
        == "I have a cat. It isn't what it is. We've won."
    )


@pytest.mark.parametrize(
    "text", ["A Japanese firm grew in Japan.", "The French won in France.", "It began in Herat, Afghanistan."]
)
def test_a_place_stays_where_other_words_point_to_it(text):
    assert sibyl.ChangeLocation()(text) == text


def test_a_name_or_a_place_changes_the_same_way_throughout():
    first, second, *_ = re.findall(r"[A-Z]\w+", sibyl.ChangeName()("Anna left, since Anna's bus came."))
    assert first == second != "Anna" and first in lexicon.table("entities")["female"]
    there, back = sibyl.ChangeLocation()("to New York; to New York").split("; ")
    assert there == back != "to New York"
    assert sibyl.ChangeLocation()("I read the New York Times") == "I read the New York Times"


def test_ratings_change_only_under_topic():
    for rating in ("9/10", "8 out of 10", "5 stars", "I give it a 7"):
        assert outputs(sibyl.ChangeNumber, rating) == {rating}
        assert rating not in outputs(sibyl.ChangeNumber, rating, task="topic")
    assert "It took 45 minutes" not in outputs(sibyl.ChangeNumber, "It took 45 minutes")


def test_an_addition_moves_the_label_as_far_as_it_weighs():
    short, long = "It was dull.", "It was dull, slow, ugly and rude."
    phrase, diluted, emoji = (
        moved(kind, text, 0)[1][1]
        for kind, text in (
            (sibyl.InsertPositivePhrase, short),
            (sibyl.InsertPositivePhrase, long),
            (sibyl.AddPositiveEmoji, short),
        )
    )
    assert phrase > emoji > diluted > 0
    assert moved(sibyl.InsertNegativePhrase, short, 0)[1] == [1, 0]
    assert moved(sibyl.InsertPositivePhrase, short, 1, ["pos", "neg"])[1][0] == phrase


def test_emoji_are_found_whole_and_by_polarity():
    text = "Done 👍🏽 😞 📦"
    assert sibyl.RemovePositiveEmoji()(text) == "Done 😞 📦"
    assert sibyl.RemoveNeutralEmoji()(text) == "Done 👍🏽 😞"
    assert sibyl.Demojify()("a🍕b") == "a pizza b"
    assert sibyl.Emojify()("We ate the pizza.") == "We ate the 🍕."
    assert 0.5 < moved(sibyl.RemovePositiveEmoji, text, 1)[1][1] < 1


def test_link_text_comes_from_the_address_unless_a_fetcher_is_given():
    text = "See https://example.com/garden-tools."
    assert sibyl.ImportLinkText()(text) == "See https://example.com/garden-tools (example garden tools)."
    assert sibyl.ImportLinkText(fetch=lambda url: "Spades")(text) == "See https://example.com/garden-tools (Spades)."


def test_sample_draws_by_variance_and_downloads_nothing(reviews):
    assert reviews.map(sibyl.Sample("inv")).features == reviews.features
    sample = sibyl.Sample("sib")
    assert {step.name for step in sample.choices("SIB", "topic")} == {"TextMix", "SentMix", "WordMix"}
    assert "ChangeAntonym" in {step.name for step in sample.choices("SIB", "sentiment")}
    assert "ConceptMix" in {step.name for step in sibyl.Sample("sib", generative=True).choices("SIB", "topic")}
    assert reviews.map(sibyl.Sample("invsib"))[:] == reviews.map(sibyl.Sample("invsib"), batched=True)[:]


GENERATOR = "google/flan-t5-small"
STORIES = labelled(
    ["The dog chased a ball in the park. @sam", "A chef cooked soup in the kitchen.", ""], [0, 1, 0], ["pets", "food"]
)


def test_concept2sentence_writes_from_the_concepts_and_keeps_the_label():
    result = STORIES.map(sibyl.Concept2Sentence(model=GENERATOR, task="topic"), batched=True)
    assert result.features == STORIES.features and result[2]["text"] == ""
    assert result[0]["text"] != STORIES[0]["text"] and "dog" in result[0]["text"] and result[0]["text"].endswith("@sam")
    assert result[:] == STORIES.map(sibyl.Concept2Sentence(model=GENERATOR, task="topic"))[:]


def test_concepts_can_come_from_a_classifier_and_pass_through_a_transform():
    classifier = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    rows = labelled(["The hotel had a beautiful garden.", "We ate a delicious cake."], [1, 1], CLASSES)
    result = rows.map(sibyl.Concept2Sentence(model=GENERATOR, classifier=classifier, through=sibyl.ChangeAntonym()))
    changed = [new for old, new in zip(rows, result, strict=True) if new["text"] != old["text"]]
    assert changed and all(row["label"] == [1, 0] for row in changed)


def test_conceptmix_weighs_the_concepts_that_appear():
    row = STORIES.map(sibyl.ConceptMix(model=GENERATOR, task="topic"), batched=True)[0]
    pets, food = (len(set(re.findall(words, row["text"].lower()))) for words in ("dog|ball|park", "chef|soup|kitchen"))
    assert row["label"] == pytest.approx([pets / (pets + food), food / (pets + food)])


def test_flipping_a_soft_label_moves_only_the_flipped_side():
    assert moved(sibyl.ChangeAntonym, "The food was awful. The room was clean.", [0.4, 0.6])[1] == [1, 0]


@pytest.mark.parametrize(
    "text", ["Five stars. Great phone.", "10/10 great blender", "Great product 😍", "I love it and would buy it again."]
)
def test_a_rating_an_emoji_or_a_verdict_that_would_remain_blocks_a_flip(text):
    assert moved(sibyl.ChangeAntonym, text, 1) == (text, [0, 1])


def test_stars_are_mirrored_only_where_they_make_an_even_scale():
    flip = sibyl.ChangeAntonym(task="sentiment")
    ends = Dataset.from_dict({"text": ["It was good.", "It was bad."], "label": [5, 1]})
    assert ends.map(flip)["label"][:] == [[1, 0], [0, 1]]
    with pytest.raises(ValueError, match="classes="):
        Dataset.from_dict({"text": ["Good.", "Bad.", "Bad."], "label": [5, 2, 1]}).map(flip)


@pytest.mark.parametrize("text", ["She's written three.", "Where'd you go?", "Isn't that great?"])
def test_an_ambiguous_contraction_is_left(text):
    assert sibyl.ExpandContractions()(text) == text
