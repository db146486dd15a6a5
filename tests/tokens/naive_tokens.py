"""The token rules, slowly and obviously, on strings. Shares no code or table with the tokeniser."""

import functools
import html.entities
import unicodedata

import regex
from icu4py.breakers import WordBreaker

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
UNSPACED = r"(?:(?=[\p{L}\p{Nl}])[\p{Han}\p{Hiragana}\p{WB=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])"
URL_CHARACTER = r"[^\p{White_Space}<>\"]"
NEW_URL_CHARACTER = rf"(?:(?!(?!\p{{ASCII}})[\p{{P}}\p{{S}}]|(?<=[A-Za-z0-9]){UNSPACED}){URL_CHARACTER})"
ADDRESS = (
    rf"(?:(?!{WWW}){IN_MAILBOX}[.+%'-]?)+@(?:{IN_ADDRESS}(?:{IN_ADDRESS}|-)*\.)+"
    rf"[\p{{WB=ALetter}}\p{{WB=Hebrew_Letter}}](?:-*{IN_ADDRESS})*"
)
CAPITAL, SMALL = r"[\p{Lu}\p{Lt}]", rf"(?:(?![\p{{Lu}}\p{{Lt}}]|{MARK})\p{{Cased}})"
MISSING_SPACE = regex.compile(
    rf"[^.:]*{SMALL}{MARK}*([.:])(?:I|{CAPITAL}{MARK}*{SMALL})(?:{SMALL}|{MARK})*+(?!{IN_MAILBOX}|\()"
)
LINE_END = r"[ \t]*(?:\r\n|\r|\n)[ \t]*"
APOSTROPHES = "[`´‘′＇]"
EMOJI = r"(?![\p{WB=ALetter}©])[\p{Extended_Pictographic}\p{WB=Regional_Indicator}]"
NAME = rf"(?:{LETTER}|[\p{{N}}\p{{WB=ExtendNumLet}}]{MARK}*)+"
TAG = rf"#{NAME}(?:\0{NAME})*|@{NAME}(?:[\0.-]{NAME})*"
OPTIONAL_MARKS = {
    "ar": "[\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06dc]",
    "he": r"(?=\p{Mn})[\u0591-\u05c7]",
}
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
    if reference[0] != "&":
        return chr(int(reference[2:6], 16)) if reference[0] == "_" else "-" * (reference[0] == "\xad")
    return html.unescape(reference) if "#" in reference else html.entities.html5.get(reference[1:], reference)


def fold(match):
    plain = unicodedata.normalize("NFKC", match[0])
    stays = regex.match(r"[\p{dt=super}\p{dt=sub}\p{Thai}\p{Lao}\p{Hangul}ևℹ]", match[0]) or " " in plain
    return match[0] if stays else plain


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


def is_break(gap, breaks):
    # A skin tone is a symbol, but not once it is attached to a control character.
    gap = regex.sub(rf"(?!\p{{White_Space}})(\p{{Cc}}){MARK}+", r"\1", gap)
    gap = regex.sub(r"\r\n|[\r\v\f\x85\u2028]", "\n", gap).replace("\u2029", "\n\n")
    marks = {"punctuation": r"[\p{P}\p{S}]", "line": r"[\p{P}\p{S}\n\t]", "sentence": r"[\p{Sentence_Terminal}…]"}
    return breaks != "document" and pattern(rf"\n\p{{White_Space}}*\n|{marks[breaks]}").search(gap)


def has_own_period(token, last_word):
    is_initial = is_one_letter(token) and unicodedata.category(token[0]) in ("Lu", "Lt") and token != "I"
    return is_initial or is_dotted(last_word) or TITLE.fullmatch(last_word.lower())


class Naive:
    def __init__(self, breaks="punctuation", links="break", language="en", social=False, token_rules=2):
        self.breaks, self.links, self.language, self.social = breaks, links, language, social
        self.is_new = token_rules == 2

    def clean(self, text):
        encoded = r"&(#[0-9]+|#[xX][0-9a-fA-F]+|[A-Za-z0-9]+);"
        if self.is_new:
            encoded += r"|_x00([01][0-9A-F]|20)_|\x1b[\[(][0-9:;<=>?]{0,62}[@-~]|\xad(?=[\r\n])"
        text = regex.sub(encoded, decode, text)
        text = regex.sub("[\u2010\u2011]", "-", regex.sub("[\u200b\u202f\0]", " ", text.replace("’", "'")))
        text = regex.sub(r"[\xad\ufeff\u2060\p{Bidi_Control}\p{Variation_Selector}®™]", "", text)
        if self.is_new:
            text = regex.sub(r"[\p{L}\p{Nd}]", fold, text.replace("ʼ", "'"))
        if self.language in OPTIONAL_MARKS:
            text = regex.sub(OPTIONAL_MARKS[self.language], "", unicodedata.normalize("NFC", text))
        text = unicodedata.normalize("NFC", text)
        if self.language == "zh":
            run = rf"{UNSPACED}(?:{UNSPACED}|[\p{{M}}\u200c\u200d])*"
            text = regex.sub(run, lambda found: "\0".join(WordBreaker(found[0], "zh")), text)
        return text

    def normal_form(self, token):
        for case in CAPITAL, SMALL:
            token = pattern(rf"(?<={case}\p{{Case_Ignorable}}*)-{LINE_END}(?={case})").sub("", token)
        token = pattern(rf"{LINE_END}|\0").sub("", token)
        if self.is_new:
            token = pattern(APOSTROPHES).sub("'", token)
        token = token.replace("I", "ı") if self.language == "tr" else token
        return unicodedata.normalize("NFC", token.replace("İ", "i").lower())

    def word_class(self, character):
        if self.is_new and character in "`´′":
            return "MidLetter"
        return (
            "Katakana" if self.language == "zh" and pattern(UNSPACED).match(character) else word_break_class(character)
        )

    def word_end(self, text, start):
        """The first boundary after `start`, if the text began there."""
        rest = text[start:]
        classes = list(map(self.word_class, rest))
        end = next((at for at in range(1, len(rest)) if is_boundary(rest, classes, at)), len(rest))
        gap = MISSING_SPACE.match(rest) if self.is_new else None
        return start + min(end, gap.start(1) if gap else end)

    def word_at(self, text, start):
        """The end of the word that starts here, without its last underscores, or None if none does."""
        if start == len(text) or pattern(rf"[\p{{WB=ExtendNumLet}}\p{{White_Space}}]|{MARK}").match(text, start):
            return None
        word = text[start : self.word_end(text, start)]
        if not pattern(rf"{LETTER}|\p{{N}}").search(word):
            return None
        return start + len(pattern(rf"(?:\p{{WB=ExtendNumLet}}{MARK}*)*\Z").sub("", word))

    def joined(self, text, word, end):
        """The start of the token's last word, and the token's end."""
        wraps = self.is_new and self.breaks != "line"
        while gap := pattern(rf"-{LINE_END}|\.-|[-&/:]" if wraps else r"\.-|[-&/:]").match(text, end):
            following = self.word_at(text, gap.end())
            if not following or not joins(text[word:end], gap[0].strip(), text[gap.end() : following]):
                break
            word, end = gap.end(), following
        return word, suffix.end() if (suffix := SUFFIX.match(text, end)) else end

    def tokens_and_breaks(self, text):
        """The tokens of clean text without links, and None for each break."""
        gap = at = 0
        while at < len(text):
            word = at + 1 if pattern(r"\p{Sc}\p{N}").match(text, at) else at
            if self.social and (social := pattern(f"{TAG}|({EMOJI})").match(text, at)):
                end = self.word_end(text, at) if social[1] else social.end()
                found, keeps_period = [text[at:end]], False
            elif end := self.word_at(text, word):
                word, end = self.joined(text, word, end)
                found = self.split(text[at:end])
                keeps_period = has_own_period(found[-1], text[max(end - len(found[-1]), word) : end])
            else:
                is_single = pattern(rf"[\p{{WB=ExtendNumLet}}\p{{White_Space}}]|{MARK}").match(text, at)
                at = at + 1 if is_single else self.word_end(text, at)
                continue
            if is_break(text[gap:at], self.breaks):
                yield None
            yield from map(self.normal_form, found)
            gap = at = pattern(r"\.?'?" if keeps_period else "'?").match(text, end).end()
        if is_break(text[gap:], self.breaks):
            yield None

    def split(self, token):
        if elision := ELISION.match(pattern(APOSTROPHES).sub("'", token) if self.is_new else token):
            following = self.normal_form(elision[2])
            if following == "h" or unicodedata.normalize("NFD", following)[0] in "aeiouyæœø":
                return [elision[1], *self.split(token[elision.start(2) :])]
        return [token]

    def segments(self, text):
        start = rf"(?:[A-Za-z](?:[+-]?[A-Za-z0-9])*://|{WWW})"
        inside = NEW_URL_CHARACTER if self.is_new else URL_CHARACTER
        url = rf"(?<=[<|]){start}(?:(?!\|){inside})*|{start}{inside}*"
        found = [[]]
        for index, piece in enumerate(pattern(f"({url}|{ADDRESS})").split(self.clean(text))):
            link = [self.normal_form(piece) if self.links == "keep" else None]
            for token in link if index % 2 else self.tokens_and_breaks(piece):
                if token is None or len(token.encode()) > 1024:
                    found.append([])
                else:
                    found[-1].append(token)
        return [segment for segment in found if segment]


def naive_segments(text, **settings):
    return Naive(**settings).segments(text)
