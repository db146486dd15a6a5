"""Values that every reader of tokenised text shares."""

# In text, a break. No valid UTF-8 holds this byte.
BREAK_BYTE = 0xFF
BREAK = bytes([BREAK_BYTE])

# A longer token is a break.
LONGEST_TOKEN_BYTES = 1024
