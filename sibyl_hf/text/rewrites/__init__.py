"""Grammar rules that change English text. Each gives edits for `text.edits.splice`, or nothing when in doubt.

- `negate_verb`: "she stole it" becomes "she did not steal it".
- `negate_fragment`: "great value" becomes "value is not great".
- `negate_opinion` finds the verb or the fragment that asserts an opinion, and calls one of those two.
- `affirm`: "she did not steal it" becomes "she stole it".
- `contractions`: "it is" becomes "it's", and back.
- `related_words`: the synonyms, antonyms or related nouns that fit where a word stands.
"""
