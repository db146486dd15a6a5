"""A tokenizer.json of each common kind, small enough to know every token."""

import json
import string

PRINTABLE_BYTES = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
# A byte-level model spells the other bytes with the characters from U+0100 on, so a space is Ġ.
BYTE_ALPHABET = [*map(chr, PRINTABLE_BYTES), *(chr(0x100 + index) for index in range(256 - len(PRINTABLE_BYTES)))]
MERGES = ["r e", "re d", "Ġ red", "f o", "fo x", "Ġ fox", "t h", "th e", "Ġ the", "e s"]


def numbered(tokens):
    return {token: number for number, token in enumerate(tokens)}


def write_models(folder):
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
    letters = list(string.ascii_lowercase)
    definitions = {
        "bytes": {
            "pre_tokenizer": byte_level,
            "decoder": byte_level,
            "truncation": {"max_length": 4, "strategy": "LongestFirst", "stride": 0, "direction": "Right"},
            "model": {
                "type": "BPE",
                "vocab": numbered(BYTE_ALPHABET + [merge.replace(" ", "") for merge in MERGES]),
                "merges": MERGES,
            },
        },
        "pieces": {
            "normalizer": {
                "type": "BertNormalizer",
                "clean_text": True,
                "handle_chinese_chars": True,
                "lowercase": True,
                "strip_accents": None,
            },
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
            "model": {
                "type": "WordPiece",
                "unk_token": "[UNK]",
                "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100,
                "vocab": numbered(["[UNK]", "red", "fox", "the", "##es", ",", *letters, *(f"##{x}" for x in letters)]),
            },
        },
        "unigram": {
            "normalizer": {"type": "NFKC"},
            "pre_tokenizer": metaspace,
            "decoder": metaspace,
            "model": {
                "type": "Unigram",
                "unk_id": 0,
                "vocab": [[token, -1.0] for token in ["<unk>", "▁", "\n", "▁red", "▁fox", "▁the", "es", *letters]],
            },
        },
    }
    for name, definition in definitions.items():
        (folder / f"{name}.json").write_text(json.dumps({"version": "1.0", "added_tokens": [], **definition}))
    return {name: folder / f"{name}.json" for name in definitions}
