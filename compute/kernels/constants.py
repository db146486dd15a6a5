"""Values that kernels share. They live here because only this folder's sources decide when kernels recompile."""

# In text, a break. No valid UTF-8 holds this byte.
BREAK_BYTE = 0xFF

# Among word ids, a break or a document's end. Words are numbered from 1.
BREAK = 0

# A longer token is a break.
LONGEST_TOKEN_BYTES = 1024
