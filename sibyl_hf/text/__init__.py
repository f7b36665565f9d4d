"""Plain text and English grammar, with no knowledge of rows, labels or models.

- `words`, `scripts` and `sentences` cut a text up. `edits` changes it, and `protection` hides what must stay.
- `lexicon` loads the shipped word lists. `grammar` tells parts of speech, and `spared` the words that a label hangs on.
- `negation`, `opinions` and `entities` read what a text says. `rewrites` holds the grammar rules that change it.

The rules work on `Words`, and name a word by its position there. Each prefers doing nothing to a doubtful edit.
"""
