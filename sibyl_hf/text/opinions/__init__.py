"""The opinions in a text: which way each points, and how to say the opposite.

`phrases` and `single_words` recognise them, and `finding` applies negation and other context.
`reversal` judges whether turning some of them round turns the whole text, and `long_texts` how far it moves
a long one.
"""

from sibyl_hf.text.opinions.finding import evidence, find_opinions
from sibyl_hf.text.opinions.opinion import Opinion, prevailing_side, total_weight

__all__ = ["Opinion", "evidence", "find_opinions", "prevailing_side", "total_weight"]
