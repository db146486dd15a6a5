"""The tagger's constants.

After a change to any but the last two, fit weights.json again with benchmarks/retrieve/tags.py.
"""

LONGEST_TAG = 4
# A phrase with more stop words or numbers than this inside must occur twice.
MOST_FILLERS = 1
# An occurrence this many tokens into a document is half as early as one at its start.
EARLY_TOKENS = 50

# A rate is smoothed as if this many average observations had come first.
PRIOR_OBSERVATIONS = 3
# A word's last letters hint at its part of speech. What they mean is learnt from the store's commonest words.
ENDING_LETTERS = 3
ENDING_WORDS = 10_000

# These bound the memory. A longer document is cut to so many tokens, whose capitals are sought in so much text.
TOKENS_AT_ONCE, MOST_CUT_TEXT_BYTES = 100_000, 2_000_000
