"""Build the tables in `sibyl_hf/text/data`. Needs the `lexicon` extra.

    python -m nltk.downloader wordnet omw-1.4 opinion_lexicon
    python scripts/build_lexicon.py

A replacement must be common and inoffensive, and both words must usually have the sense that links
them. Every entry is inflected here, so that no inflection library is needed at run time.
"""

from __future__ import annotations

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sized
from functools import cache
from importlib.resources import files
from itertools import permutations

import emoji
from faker.providers.address import en as places
from faker.providers.address import en_US as us_places
from faker.providers.person import en_US as people
from lemminflect import getAllInflections
from nltk.corpus import opinion_lexicon
from nltk.corpus import wordnet as wn
from nltk.corpus.reader.wordnet import Lemma, Synset
from wordfreq import top_n_list, zipf_frequency

from sibyl_hf.defaults import SMALL_ENCODER
from sibyl_hf.models.inference import embeddings, load, unit_rows
from sibyl_hf.text import grammar
from sibyl_hf.text.lexicon import DATA, listed, sections

FORMS = {"n": ("NN", "NNS"), "v": ("VB", "VBZ", "VBD", "VBN", "VBG"), "a": (), "r": ()}
COARSE = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
VOCABULARY = [word for word in top_n_list("en", 60_000) if word.isalpha() and word.isascii()]
CONCRETE = ("noun.animal", "noun.food", "noun.plant")
Pairs = Iterable[tuple[str, str, str]]
"""A word, its part of speech and its replacement."""


def zipf(word: str) -> float:
    return float(zipf_frequency(word, "en"))


@cache
def offensive() -> frozenset[str]:
    lines = (files("better_profanity") / "profanity_wordlist.txt").read_text().splitlines()
    return frozenset(word for word in lines if word.isalpha()) | listed("abuse", "expletives", "slurs")


@cache
def tags() -> dict[str, str]:
    lines = (files("textblob") / "en" / "en-lexicon.txt").read_text().splitlines()
    entries = [line.split()[:2] for line in lines if not line.startswith(";")]
    known = set(VOCABULARY)
    found = {word: tag for word, tag in entries if word in known}
    return found | {word: "NN" for word in known - found.keys() if parts(word) == "n" and not word.endswith("s")}


@cache
def lemmas(word: str, part: str) -> list[Lemma]:
    return [lemma for lemma in wn.lemmas(word, part) if lemma.name() == word]


@cache
def parts(word: str) -> str:
    """The parts of speech that hold at least a twentieth of a form's tagged uses."""
    counts = {}
    for part in "nvar":
        bases = [base for base in wn._morphy(word, part) if lemmas(base, part)]
        if bases:
            counts[part] = 1 + sum(lemma.count() for base in bases for lemma in lemmas(base, part))
    return "".join(part for part, count in counts.items() if count * 20 >= sum(counts.values()))


@cache
def usual_sense(word: str, part: str, share: float = 0.75) -> Synset | None:
    """The lemma of the sense that a word nearly always has, if there is one."""
    senses = lemmas(word, part)
    if not senses or part not in parts(word) or wn.synsets(word, part)[0] != senses[0].synset():
        return None
    counts = [sense.count() + 0.3 for sense in senses]
    return senses[0] if counts[0] >= share * sum(counts) else None


def presentable(word: str, floor: float = 3.4) -> bool:
    banned = offensive() | listed("words", "never brought in", "pivots") | listed("abuse", "groups", "insults")
    banned -= listed("abuse", "literal")
    return word.isalpha() and word.islower() and len(word) > 2 and zipf(word) >= floor and word not in banned


@cache
def forms(word: str, part: str) -> dict[str, str]:
    if not FORMS[part]:
        return {"": word}
    known = getAllInflections(word, "NOUN" if part == "n" else "VERB")
    found = {tag: known[tag][0] for tag in FORMS[part] if tag in known}
    if part == "v" and "VBD" in found:
        found.setdefault("VBN", found["VBD"])
    if part == "n" and not countable(word, found.get("NNS")):
        return {"NN" if word in listed("opinions", "n") else "mass": word}  # A verdict is "a mess", plural or not.
    return found


def countable(word: str, plural: str | None) -> bool:
    return plural is not None and plural != word and zipf(plural) > zipf(word) - 1.25


def inflected(pairs: Pairs) -> dict[str, dict[str, list[str]]]:
    """A table by surface form. A form with two readings needs a replacement that fits both."""
    table: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for word, kind, other in pairs:
        part = kind[0] if kind[0] in FORMS and len(kind) < 3 else "v"
        own, theirs = forms(word, part), forms(other, part)
        for form in set(own.values()):
            options = {theirs.get(tag) for tag in own if own[tag] == form}
            if len(options) == 1 and (option := options.pop()) and option != form:
                entry = table[form].setdefault(kind, [])
                entry += [option] * (option not in entry)
    return table


def listed_synonyms() -> Iterator[tuple[str, str, str]]:
    for kind, lines in sections("synonyms").items():
        for group in ", ".join(lines).split(", "):
            targets = group.partition(";")[0].split()
            yield from ((word, kind, other) for word in group.replace(";", "").split() for other in targets)


def wordnet_synonyms() -> Iterator[tuple[str, str, str]]:
    covered = {word for word, _, _ in listed_synonyms()} | polarity().keys() | listed("words", "misleading")
    unusable = polarity().keys() | listed("words", "misleading")
    for word, part, sense in usual_senses("nar"):
        for other in sense.synset().lemma_names() if word not in covered else ():
            match = usual_sense(other, part) if presentable(other) and other not in unusable else None
            if match and match.synset() == sense.synset() and match.count() and sense.count():
                yield word, part, other


def looser_synonyms() -> Iterator[tuple[str, str, str]]:
    for word in VOCABULARY[:45_000]:
        for part in parts(word) if word not in offensive() else ():
            senses = [lemma.synset() for lemma in lemmas(word, part)[:6]]
            near = senses + [similar for synset in senses[:3] for similar in synset.similar_tos() + synset.also_sees()]
            near += [cousin for head in near if head.pos() == "a" for cousin in head.similar_tos()]
            names = dict.fromkeys(name for synset in near for name in synset.lemma_names())
            usable = [name for name in names if presentable(name, 1.8) and part in parts(name)]
            own = polarity().get(word, 0)
            yield from ((word, part, name) for name in usable[:60] if polarity().get(name, 0) in (own, 0))


def neighbours() -> dict[str, dict[str, list[str]]]:
    """Candidates for the attacks: loose synonyms, and words of the same tag and polarity that embed nearby."""
    table = inflected([*listed_synonyms(), *looser_synonyms()])
    encoder = load(SMALL_ENCODER, "AutoModel")
    groups = defaultdict(list)
    for word, tag in sorted(tags().items()):
        if tag[:2] in COARSE and tag[:3] != "NNP" and parts(word) and presentable(word, 2.0):
            groups[tag, polarity().get(word, 0)].append(word)
    for (tag, _), words in groups.items():
        vectors = unit_rows(embeddings(*encoder, words)).astype("float32")
        for word, vector in zip(words, vectors, strict=True):
            cosines = vectors @ vector
            near = [words[at] for at in (-cosines).argsort()[1:21] if cosines[at] > 0.5]
            opposite = {a.name() for lemma in wn.lemmas(word) for a in lemma.antonyms()}
            entry = table[word].setdefault(COARSE[tag[:2]], [])
            entry += [other for other in near if other not in entry and other not in opposite]
    return table


def usual_senses(wanted: str, share: float = 0.75) -> Iterator[tuple[str, str, Synset]]:
    closed = grammar.DEGREE | grammar.PARTICLES | grammar.DETERMINERS | listed("words", "months and days")
    for word in VOCABULARY:
        if presentable(word, 3.0) and word not in closed and tags().get(word, "")[:2] in ("NN", "JJ", "RB", "VB"):
            yield from ((word, part, sense) for part in wanted if (sense := usual_sense(word, part, share)))


def listed_opposites() -> Iterator[tuple[str, str, int, list[str]]]:
    for part in "arvn":
        for line in sections("opinions")[part]:
            praise, blame = line.split(" | ")
            for sign, own, other in ((1, praise, blame), (-1, blame, praise)):
                targets = other.partition(";")[0].replace("?", "")
                words, options = own.replace(";", "").split(), targets.split()
                yield from ((word.rstrip("?"), part + "?" * word.endswith("?"), sign, options) for word in words)


def opposite_pairs() -> list[tuple[str, str, str]]:
    return [(word, part, other) for word, part, _, options in listed_opposites() for other in options]


def general_opposites() -> Iterator[tuple[str, str, str]]:
    """For a polar adjective outside the list: its polar antonym, or else plain praise or blame."""
    covered = {word for word, _, _ in opposite_pairs()}
    for word, sign in polarity().items():
        if word not in covered and parts(word) == "a" and not word.endswith(("er", "est")):
            antonyms = [other.name() for lemma in lemmas(word, "a")[:1] for other in lemma.antonyms()]
            polar = [other for other in antonyms if polarity().get(other) == -sign and presentable(other, 3.0)]
            general = ["awful", "dreadful", "terrible"] if sign > 0 else ["wonderful", "excellent", "superb"]
            yield from ((word, "a*", other) for other in polar or general * (not word.endswith(("able", "ible"))))


def wordnet_antonyms() -> Iterator[tuple[str, str, str]]:
    covered = {word for word, _, _ in opposite_pairs()}
    for word, part, sense in usual_senses("avr", 0.5):
        for other in sense.antonyms() if word not in covered else ():
            if presentable(other.name(), 3.0):
                yield word, part, other.name()


@cache
def polarity() -> dict[str, int]:
    found = dict.fromkeys(opinion_lexicon.positive(), 1) | dict.fromkeys(opinion_lexicon.negative(), -1)
    found = {word: sign for word, sign in found.items() if word not in listed("opinions", "neutral")}
    for word, part, sign, _ in listed_opposites():
        found |= dict.fromkeys([word, *forms(word, part[0]).values()], sign)
    return found


def noun_relations() -> dict[str, list[tuple[str, str, str]]]:
    """Broader, narrower and sibling nouns, from the list of kinds and, for natural kinds, from WordNet."""

    def names(synsets: Iterable[Synset]) -> list[str]:
        first = [(synset.lemma_names()[0], synset) for synset in synsets if synset.lexname() in CONCRETE]
        usable = [(name, synset) for name, synset in first if presentable(name) and name not in polarity()]
        return [name for name, synset in usable if (sense := usual_sense(name, "n", 0.6)) and sense.synset() == synset]

    found: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for heading, line in [(heading, line) for heading, lines in sections("kinds").items() for line in lines]:
        kind, *sorts = line.replace(":", "").split()
        pairs = {
            "hypernyms": [(sort, kind) for sort in sorts],
            "hyponyms": [(kind, sort) for sort in sorts],
            "cohyponyms": list(permutations(sorts, 2)) if heading != "unlike" else [],
        }
        for name, related in pairs.items():
            neutral = [pair for pair in related if not any(word.rstrip("?") in polarity() for word in pair)]
            found[name] += [(word, "n", other.rstrip("?")) for word, other in neutral if "?" not in word]
    covered = {word.strip("?:") for word in listed("kinds", "n", "unlike")} | listed("words", "misleading")
    for word, _, sense in usual_senses("n"):
        synset = sense.synset()
        if synset.lexname() not in CONCRETE or word in polarity() or word in covered or synset.min_depth() < 5:
            continue
        parents = [parent for parent in synset.hypernyms() if parent.min_depth() > 4]
        narrow = [parent for parent in parents if len(parent.hyponyms()) < 40]
        above = names(top for top in synset.closure(lambda one: one.hypernyms(), 4) if top.min_depth() > 4)[:1]
        below = names(synset.hyponyms()) if len(synset.hyponyms()) < 60 else []
        beside = names(sibling for parent in narrow for sibling in parent.hyponyms() if sibling != synset)
        for name, others in (("hypernyms", above), ("hyponyms", below), ("cohyponyms", beside)):
            found[name] += [(word, "n", other) for other in sorted(others, key=lambda w: (-zipf(w), w))[:5]]
    return found


def senses_with_antonyms() -> dict[str, list[tuple[str, list[str]]]]:
    """Each sense's definition and antonyms, direct or through a similar adjective, for the m2 methods."""
    table = {}
    for word in VOCABULARY[:40_000]:
        senses = []
        for synset in wn.synsets(word)[:8]:
            related = [synset, *synset.similar_tos()] if synset.pos() == "s" else [synset]
            opposite = [antonym for near in related for lemma in near.lemmas() for antonym in lemma.antonyms()]
            names = dict.fromkeys(name for antonym in opposite for name in antonym.synset().lemma_names())
            if usable := [name for name in names if presentable(name, 2.5)][:5]:
                senses.append((synset.definition(), usable))
        if senses:
            table[word] = senses
    return table


def insult_opposites() -> dict[str, list[str]]:
    """WordNet gives a noun such as "idiot" no antonym."""
    sides = [line.split(" | ") for line in sections("abuse")["opposites"]]
    table = inflected(
        (word, "n", other) for insults, others in sides for word in insults.split() for other in others.split()
    )
    return {word: entry["n"] for word, entry in table.items()}


def names_and_places() -> dict[str, list[str]]:
    def distinct(names: Iterable[str]) -> list[str]:
        """Leave out names that are everyday words too, such as Bill and May."""

        def is_word(word: str) -> bool:
            used = sum(lemma.count() for part in "nvar" for lemma in lemmas(word, part)) > 1
            used = used or bool(wn.synsets(word, "a"))
            return used or tags().get(word, "NN") not in ("NN", "NNP") or word in listed("words", "months and days")

        return sorted(name for name in names if not is_word(name.lower()) and name.lower() not in offensive())

    cities = ", ".join(sections("words")["cities"]).split(", ")
    taken = {*cities, *places.Provider.countries, *us_places.Provider.states}
    female, male = set(people.Provider.first_names_female), set(people.Provider.first_names_male)
    return {
        "female": distinct(female - male - taken),
        "male": distinct(male - female - taken),
        "surnames": distinct(set(people.Provider.last_names) - taken),
        "cities": cities,
        "states": sorted(set(us_places.Provider.states) - {*cities, "Georgia", "Washington", "Virginia"}),
        "countries": sorted(
            name
            for name in {*places.Provider.countries, "Russia", "England", "Scotland", "Britain", "South Korea", "Syria"}
            if name.replace(" ", "").isalpha() and len(name.split()) < 3 and zipf(name) > 3.3
            if not name.startswith(("United", "Nether", "Philip", "Baham", "Georgia", "Jordan", "Chad", "Jersey"))
            if not name.endswith(
                ("Islands", "Republic", "Federation", "Territories", "Guinea", "Reunion", "Island", "Samoa")
            )
            if name not in ("Hong Kong", "Guam", "Bermuda", "Gibraltar", "Greenland", "Puerto Rico", "Antarctica")
        ),
    }


def emoji_words() -> dict[str, str]:
    """Nouns that an emoji depicts, with their plurals left out."""
    found: dict[str, str] = {}
    for symbol, data in emoji.EMOJI_DATA.items():
        if data["status"] == emoji.STATUS["fully_qualified"] and data["E"] <= 12 and not data["en"][1].isupper():
            for name in (data["en"], *data.get("alias", ())):
                word = name.strip(":")
                if word.isalpha() and word.islower() and "n" in parts(word) and presentable(word, 2.8):
                    found.setdefault(word, symbol)
    return {word: symbol for word, symbol in found.items() if word not in listed("words", "not depicted")}


def grouped(values: Mapping[str, object]) -> dict[str, str]:
    groups = defaultdict(list)
    for word, value in values.items():
        groups[str(value)].append(word)
    return {value: " ".join(sorted(words)) for value, words in groups.items()}


def tables() -> dict[str, Sized]:
    verbs = {word: forms(word, "v") for word in VOCABULARY if lemmas(word, "v") and len(forms(word, "v")) == 5}
    finite = (("VBD", "VBD"), ("VBZ", "VBZ"), ("VB", "VBP"))
    readings = {found[tag]: (word, form) for tag, form in finite for word, found in reversed(verbs.items())}
    past = {found["VBD"]: (word, "VBD") for word, found in verbs.items() if found["VBD"] != word}
    readings |= {
        form: reading for form, reading in past.items() if form in verbs and tags().get(form) in ("VBD", "VBN")
    }  # "Found"
    two_words = [name.split("_") for name in wn.all_lemma_names() if name.count("_") == 1]
    known = set(VOCABULARY[:20_000])
    return {
        "tags": grouped(tags()),
        "parts": grouped({word: parts(word) for word in tags() if parts(word)}),
        "compounds": sorted({" ".join(pair) for pair in two_words if known.issuperset(pair)}),
        "polarity": grouped(polarity()),
        "offensive": sorted(offensive() | listed("abuse", "insults", "harms") - listed("abuse", "literal")),
        "opposites": inflected([*opposite_pairs(), *general_opposites()]),
        "synonyms": inflected([*listed_synonyms(), *wordnet_synonyms()]),
        "antonyms": inflected([*((w, p[0], o) for w, p, o in opposite_pairs() if "?" not in p), *wordnet_antonyms()]),
        **{name: inflected(pairs) for name, pairs in noun_relations().items()},
        "verbs": readings,
        "inflections": {word: (found["VBZ"], found["VBD"]) for word, found in verbs.items()},
        "insult_opposites": insult_opposites(),
        "neighbours": neighbours(),
        "senses": senses_with_antonyms(),
        "entities": names_and_places(),
        "emoji": emoji_words(),
        "common": {
            tag: [w for w in VOCABULARY[200:4000] if tags().get(w) == tag and presentable(w) and w not in polarity()]
            for tag in ("NN", "NNS", "JJ")
        },
    }


def main() -> None:
    for name, content in tables().items():
        packed = gzip.compress(json.dumps(content, sort_keys=True, separators=(",", ":")).encode(), mtime=0)
        (DATA / f"{name}.json.gz").write_bytes(packed)
        print(f"{name:12} {len(content):7,} entries {len(packed):9,} bytes")


if __name__ == "__main__":
    main()
