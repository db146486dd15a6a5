"""The token rules, slowly and obviously, on strings. Shares no code or table with the tokeniser."""

import functools
import html.entities
import itertools
import unicodedata

import regex

WORD_BREAK_CLASSES = """CR LF Newline Extend ZWJ Regional_Indicator Format Katakana Hebrew_Letter ALetter Single_Quote
    Double_Quote MidNumLet MidLetter MidNum Numeric ExtendNumLet WSegSpace Other""".split()  # noqa: SIM905
NEWLINES = {"CR", "LF", "Newline"}
IGNORED = {"Extend", "Format", "ZWJ"}
AH_LETTER = {"ALetter", "Hebrew_Letter"}
MID_LETTER = {"MidLetter", "MidNumLet", "Single_Quote"}
MID_NUMBER = {"MidNum", "MidNumLet", "Single_Quote"}

MARK = r"[\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}]"
LETTER = rf"(?:(?!{MARK})\p{{L}}{MARK}*)"
IN_ADDRESS = rf"(?:[\p{{WB=ALetter}}\p{{WB=Hebrew_Letter}}\p{{WB=Numeric}}]|{MARK})"
IN_MAILBOX = rf"(?:{IN_ADDRESS}|\p{{WB=ExtendNumLet}})"
WWW = rf"(?<![A-Za-z0-9])[Ww]{{3}}\.(?={LETTER}|\p{{N}})"
LINK = regex.compile(
    rf"((?:[A-Za-z](?:[+-]?[A-Za-z0-9])*://|{WWW})[^\p{{White_Space}}<>\"]*"
    rf"|(?:(?!{WWW}){IN_MAILBOX}[.+%'-]?)+@(?:{IN_ADDRESS}(?:{IN_ADDRESS}|-)*\.)+"
    rf"[\p{{WB=ALetter}}\p{{WB=Hebrew_Letter}}](?:-*{IN_ADDRESS})*)"
)
SUFFIX = regex.compile(rf"(?:(?<={LETTER})(?:\+\+|#)|(?<=\p{{N}}{MARK}*)%)(?![A-Za-z0-9])")
ELISION = regex.compile(r"(?i)(c|d|j|l|m|n|s|t|qu|jusqu|lorsqu|puisqu|un|all|dall|dell|nell|sull)'(.)")
TITLE = regex.compile(
    "mr|mrs|ms|mx|messrs|dr|prof|rev|hon|st|sr|jr|pres|gov|sen|rep|gen|adm|col|maj|capt|lt|sgt|mme|mlle|sra|srta|dott"
)

pattern = functools.cache(regex.compile)


@functools.cache
def word_break_class(character):
    return next(name for name in WORD_BREAK_CLASSES if regex.match(rf"\p{{WB={name}}}", character))


def is_boundary(text, classes, at):
    """UAX #29, rule by rule, between `text[at - 1]` and `text[at]`."""
    if (classes[at - 1], classes[at]) == ("CR", "LF"):
        return False
    if classes[at - 1] in NEWLINES or classes[at] in NEWLINES:
        return True
    if classes[at - 1] == "ZWJ" and regex.match(r"\p{Extended_Pictographic}", text[at]):
        return False
    if classes[at - 1] == classes[at] == "WSegSpace" or classes[at] in IGNORED:
        return False
    before = (classes[index] for index in range(at - 1, -1, -1) if classes[index] not in IGNORED)
    after = (classes[index] for index in range(at + 1, len(text)) if classes[index] not in IGNORED)
    left, right = next(before, None), classes[at]
    if left == right == "Regional_Indicator":
        count = 1
        while next(before, None) == left:
            count += 1
        return count % 2 == 0
    far_left, far_right = next(before, None), next(after, None)
    alphanumeric = AH_LETTER | {"Numeric"}
    return not (
        (left in alphanumeric and right in alphanumeric)
        or (left in AH_LETTER and right in MID_LETTER and far_right in AH_LETTER)
        or (far_left in AH_LETTER and left in MID_LETTER and right in AH_LETTER)
        or (left, right) == ("Hebrew_Letter", "Single_Quote")
        or (left, right, far_right) == ("Hebrew_Letter", "Double_Quote", "Hebrew_Letter")
        or (far_left, left, right) == ("Hebrew_Letter", "Double_Quote", "Hebrew_Letter")
        or (far_left == right == "Numeric" and left in MID_NUMBER)
        or (left == far_right == "Numeric" and right in MID_NUMBER)
        or left == right == "Katakana"
        or (left in alphanumeric | {"Katakana", "ExtendNumLet"} and right == "ExtendNumLet")
        or (left == "ExtendNumLet" and right in alphanumeric | {"Katakana"})
    )


def decode(match):
    reference = match[0]
    return html.unescape(reference) if "#" in reference else html.entities.html5.get(reference[1:], reference)


def clean(text):
    text = regex.sub(r"&(#[0-9]+|#[xX][0-9a-fA-F]+|[A-Za-z0-9]+);", decode, text)
    text = regex.sub("[\u2010\u2011]", "-", regex.sub("[\u200b\u202f\0]", " ", text.replace("’", "'")))
    text = regex.sub(r"[\xad\ufeff\u2060\p{Bidi_Control}\p{Variation_Selector}®™]", "", text)
    return unicodedata.normalize("NFC", text)


def lower(token):
    return unicodedata.normalize("NFC", token.replace("İ", "i").lower())


def words(text):
    """The start and end of each word."""
    classes = [word_break_class(character) for character in text]
    bounds = [0, *(at for at in range(1, len(text)) if is_boundary(text, classes, at)), len(text)]
    # A zero-width joiner can glue a space or a stray mark to the letter ℹ. No token starts with either.
    trim = pattern(rf"(?s)(?:[\p{{WB=ExtendNumLet}}\p{{White_Space}}]|{MARK})*+(.*?)(?:\p{{WB=ExtendNumLet}}{MARK}*)*")
    for start, end in itertools.pairwise(bounds):
        if pattern(rf"{LETTER}|\p{{N}}").search(text, start, end):
            yield trim.fullmatch(text, start, end).span(1)


def is_one_letter(word):
    return pattern(LETTER).fullmatch(word)


def is_dotted(word):
    parts = pattern(rf"\.{MARK}*").split(word)
    short = all(pattern(LETTER + "{1,2}").fullmatch(part) for part in parts)
    return len(parts) > 1 and short and any(map(is_one_letter, parts))


def ends_in_digit(word):
    return pattern(rf"\p{{N}}{MARK}*\Z").search(word)


def joins(left, gap, right):
    return (
        gap in ("-", "&")
        or (gap == ".-" and is_dotted(left))
        or (gap in ("/", ":") and ends_in_digit(left) and regex.match(r"\p{N}", right))
        or (gap == "/" and is_one_letter(left) and is_one_letter(right))
    )


def tokens(text):
    """The start of each token, the start of its last word, and its end."""
    joined = []
    for start, end in words(text):
        if joined and joins(text[joined[-1][1] : joined[-1][2]], text[joined[-1][2] : start], text[start:end]):
            joined[-1] = (joined[-1][0], start, end)
        else:
            joined.append((start, start, end))
    for start, word, end in joined:
        if suffix := SUFFIX.match(text, end):
            end = suffix.end()
        if start and pattern(r"\p{Sc}\p{N}").match(text, start - 1):
            start -= 1
        yield start, word, end


def is_break(gap, breaks):
    gap = regex.sub(r"\r\n|[\r\v\f\x85\u2028]", "\n", gap).replace("\u2029", "\n\n")
    marks = {"punctuation": r"[\p{P}\p{S}]", "line": r"[\p{P}\p{S}\n\t]", "sentence": r"[\p{Sentence_Terminal}…]"}
    return breaks != "document" and pattern(rf"\n\p{{White_Space}}*\n|{marks[breaks]}").search(gap)


def tokens_and_breaks(text, breaks):
    """The tokens of clean text without links, and None for each break."""
    gap = 0
    for start, word, end in tokens(text):
        if is_break(text[gap:start], breaks):
            yield None
        while elision := ELISION.match(text, start, end):
            following = lower(elision[2])
            if following != "h" and unicodedata.normalize("NFD", following)[0] not in "aeiouyæœø":
                break
            yield lower(elision[1])
            start = elision.start(2)
        token, last_word = text[start:end], text[max(start, word) : end]
        yield lower(token)
        is_initial = is_one_letter(token) and unicodedata.category(token[0]) in ("Lu", "Lt") and token != "I"
        keeps_period = is_initial or is_dotted(last_word) or TITLE.fullmatch(last_word.lower())
        gap = pattern(r"\.?'?" if keeps_period else "'?").match(text, end).end()
    if is_break(text[gap:], breaks):
        yield None


def naive_segments(text, breaks="punctuation", links="break"):
    found = [[]]
    for index, piece in enumerate(LINK.split(clean(text))):
        link = [lower(piece) if links == "keep" else None]
        for token in link if index % 2 else tokens_and_breaks(piece, breaks):
            if token is None or len(token.encode()) > 1024:
                found.append([])
            else:
                found[-1].append(token)
    return [segment for segment in found if segment]
