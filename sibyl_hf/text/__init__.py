"""English: words, tags, sentences, negation, opinions and the lexicon."""
