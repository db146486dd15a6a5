"""Examples of each rule. ` / ` stands for a break. The naive reference must agree with them too."""

import unicodedata

import pytest
from tokens.naive_tokens import naive_segments
from tokens.token_settings import settings_of

from termchurn.settings import Settings
from termchurn.tokens import segments

CONTRACT = {
    "He left. She came, too": "he left / she came / too",
    "I’ve seen AT&amp;T's long-term debt": "i've seen at&t's long-term debt",
    "Mr. John F. Kennedy, U.S. President": "mr john f kennedy / u.s president",
    "up 1,750.5 tonnes -- the farmers' union": "up 1,750.5 tonnes / the farmers union",
    "7-1/2 pct on U.S.-Japan I/O": "7-1/2 pct on u.s.-japan i/o",
    "C++ and C# books 20% off at $5": "c++ and c# books 20% off at $5",
    "see https://example.org/a?b=1 or ask help@example.org today": "see / or ask / today",
    "l'Union européenne at two o'clock": "l union européenne at two o'clock",
    "आधुनिक मानक हिन्दी": "आधुनिक मानक हिन्दी",
    "今天是阴天。好": "今 天 是 阴 天 / 好",
}
CLEAN = {
    "café cafe\u0301 CAFE&#x301; caf&eacute;": "café café café café",
    "brain's brain’s brain&rsquo;s brain&#146;s": "brain's brain's brain's brain's",
    "AT&AMP;T a&amp;lt;b": "at&t a&lt / b",
    "x&copy y &notice; z": "x&copy y / notice / z",
    "a&#xD800;b&#99999999999;c&#10;&#10;d&nbsp;e": "a / b / c / d e",
    "İSTANBUL I\u0307Z ΟΔΟΣ ΣΟΦΟΣ Σ ПРИВЕТ ȺẞⅫ 𐐀": "istanbul iz οδος σοφος σ привет ⱥßⅻ 𐐨",
    "J\u030cA ǰa": "ǰa ǰa",
    unicodedata.normalize("NFD", "한국어 Việt"): "한국어 việt",
    "a\u2010b\u2011c 1\u202f000 x\u200by\0z": "a-b-c 1 000 x y z",
    "\ufeffco\xadop\u2060er\u200eate\u202b 葛\U000e0100 Acme® Foo™ bar": "cooperate 葛 acme foo bar",
}
LINKS = {
    "go to WWW.Example.org/a, now": "go to / now",
    'a <http://x.org/y>b "git+ssh://h"c': "a / b / c",
    "see <https://x.org/log|build log> now |www.x.org|cell| http://x.org/a|b": "see / build log / now / cell",
    "read more...http://t.co/x end.ftp://y z": "read more / end / z",
    "awww.nice the WWW. It": "awww.nice the www / it",
    "mail o'neil.j+x@mail.bücher.de. Then": "mail / then",
    "请联系help@example.org今天www.x.cn 好": "请 联 系 / 今 天 / 好",
    "hi @bob 5@1.50 a@b": "hi / bob 5 / 1.50 a / b",
}
WORDS = {
    "今天 是 个 阴天 plan B": "今 天 是 个 阴 天 plan b",
    "<unk> NULL NaN NA": "unk / null nan na",
    '["red fox", "red fox"]': "red fox / red fox",
    "a __init__ snake_case _ b": "a / init / snake_case / b",
    "コンピューターです ที่นี่": "コンピューター で す ที่ นี่",
    'צה"ל می\u200cخواهم': 'צה"ל می\u200cخواهم',
    "good 👩\u200d💻 day\x03 two": "good / day two",
    "二〇二四 CO₂ ½": "二 〇 二 四 co ₂ ½",
}
JOIN_AND_SPLIT = {
    "a-b--c- d R&D a & b a-_b": "a-b / c / d r&d a / b a / b",
    "10:30 1/2/3 and/or a/b/c a/bc km/h 1/a": "10:30 1/2/3 and / or a/b/c a / bc km / h 1 / a",
    "end.-Next т.е.-да": "end / next т.е.-да",
    "a+ 5++ 5# x% foo#bar 20%的": "a / 5 / 5 / x / foo / bar 20% 的",
    "€5 US$5 $ 5 5€ ₹५": "€5 us $5 / 5 5 / ₹५",
    "Jusqu’à l'hôtel j'y qu'aujourd'hui dell'un'altra": "jusqu à l hôtel j y qu aujourd'hui dell un altra",
    "c'mon all's chef-d'œuvre c'est-à-dire": "c'mon all's chef-d'œuvre c est-à-dire",
}
NEVER_BREAKS = {
    "so do I. Then plan b. Then А. Пушкин": "so do i / then plan b / then а пушкин",
    "a Ph.D. from the anti-U.S. side e.g. here": "a ph.d from the anti-u.s side e.g here",
    "DR. No and ex-Gov. Lee at AT&T. Then x.com. So": "dr no and ex-gov lee at at&t / then x.com / so",
    "the U.S.' view of the U.S... and 'this' too": "the u.s view of the u.s / and / this too",
}
# Each text, its tokens, and those that version 1 of the rules gave.
REPAIRS = [
    (
        "ﬁnancial Ｆｉｎａｎｃｉａｌ ７ 𝐟𝐢𝐧𝐞 ｶﾞｽ",
        "financial financial 7 fine ガス",
        "ﬁnancial ｆｉｎａｎｃｉａｌ ７ 𝐟𝐢𝐧𝐞 ｶﾞｽ",
    ),
    ("don`t don´t don‘t donʼt l´été", "don't don't don't don't l été", "don / t don / t don‘t donʼt l / été"),
    ("trans-\nport long- \r\n  term ΚΟΣ-\nΜΟΣ", "transport longterm κοσμος", "trans / port long / term κος / μος"),
    ("Anglo-\nSaxon US-\nbased 10-\nyear", "anglo-saxon us-based 10-year", "anglo / saxon us / based 10 / year"),
    ("trans\xad\nport", "transport", "trans port"),
    ("came late.Support never", "came late / support never", "came late.support never"),
    ("Note:See Mr.Smith so.I", "note / see mr smith so / i", "note:see mr.smith so.i"),
    ("见http://example.org/Ab3，天气很好。", "见 / 天 气 很 好", "见"),
    ("www.x.cn/a天 “http://x.org/wiki/北京”is", "天 / is", ""),
    ("went black_x000D_\nplease", "went black please", "went black_x000d / please"),
    ("\x1b[1;31merror\x1b[0m\x1b(B here", "error here", "1;31merror / 0m / b here"),
]
NOT_REPAIRED = {
    "½ x² 1ª ㅋㅋ น้ำ և": "½ x ² 1ª ㅋㅋ น้ ำ և",
    "run `make` now": "run / make / now",
    "one-\n\ntwo three -\nfour": "one / two three / four",
    "node.js U.S. Ph.D java.util.List Console.WriteLine os.Open(": (
        "node.js u.s ph.d java.util.list console.writeline os.open"
    ),
    "img_x1024_y": "img_x1024_y",
}
EXAMPLES = CONTRACT | CLEAN | LINKS | WORDS | JOIN_AND_SPLIT | NEVER_BREAKS | NOT_REPAIRED


def shown(found):
    return " / ".join(" ".join(segment) for segment in found)


def check(text, expected, **settings):
    assert shown(segments(text, settings_of(**settings))) == expected
    assert shown(naive_segments(text, **settings)) == expected


@pytest.mark.parametrize("text", EXAMPLES)
def test_example(text):
    check(text, EXAMPLES[text])


@pytest.mark.parametrize(("text", "expected", "earlier"), REPAIRS)
def test_repairs(text, expected, earlier):
    check(text, expected)
    check(text, earlier, token_rules=1)


def test_a_line_end_that_is_a_break_joins_nothing():
    check("trans-\nport", "trans / port", breaks="line")


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("tr", "Işık ışık ISPARTA İzmir", "ışık ışık ısparta izmir"),
        ("ar", "شكرا شُكْرًا شكـــرا أَحمد", "شكرا شكرا شكرا أحمد"),
        ("he", "שָׁלוֹם שלום \ufb2aלום", "שלום שלום שלום"),
        ("zh", "我们喜欢北京的天气，plan B", "我们 喜欢 北京 的 天气 / plan b"),
        ("zh", "見 http://x.org/北京大学的天气 天气", "見 / 天气"),
    ],
)
def test_languages(language, text, expected):
    check(text, expected, language=language)


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("ja", "私 は 学校 へ 行く"),
        ("th", "ภาษา ไทย ง่าย"),
        ("lo", "ພາສາ ລາວ"),
        ("km", "ខ្ញុំ ស្រឡាញ់ អ្នក"),
        ("my", "ကျောင်း သွား"),
    ],
)
def test_dictionary_words(language, words):
    assert segments(words.replace(" ", ""), Settings(language=language)) == [words.split()]


def test_only_the_first_language_decides_the_case_of_i():
    assert segments("It", Settings(language=["en", "tr"])) == [["it"]]


def test_posts():
    check("#climate climate @river 😍😍", "#climate climate @river 😍 😍", social=True)
    check("#One#two @a.b-c. @Bo's # 1 C# ©", "#one #two @a.b-c / @bo s / 1 c#", social=True)
    check("👍🏽❤️❤👩\u200d💻🇩🇪🇫🇷 me@x.org", "👍🏽 ❤ ❤ 👩\u200d💻 🇩🇪 🇫🇷", social=True)
    check("#北京天气 北京天气", "#北京天气 北京 天气", social=True, language="zh")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("breaks", "expected"),
    [
        ("punctuation", "a / b c d / mr e / f / g / h / i"),
        ("line", "a / b / c / d / mr e / f / g / h / i"),
        ("sentence", "a b c d / mr e / f / g h / i"),
        ("document", "a b c d mr e f g h / i"),
    ],
)
def test_break_modes(breaks, expected, line_end):
    check("a, b\nc\td\n \t\nMr. e? f। g\n*\nh www.x.org i".replace("\n", line_end), expected, breaks=breaks)


def test_kept_links_are_single_tokens():
    text = "see HTTPS://Example.org/a?b=1&amp;c or Help@Example.org, today"
    check(text, "see https://example.org/a?b=1&c or help@example.org / today", links="keep")


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_an_oversized_token_is_a_break(tokenizer):
    text = f"a {'é' * 512} b {'x' * 1025} c {'QUJD' * 25_000} red fox"
    assert segments(text, Settings(tokenizer=tokenizer)) == [["a", "é" * 512, "b"], ["c"], ["red", "fox"]]


def test_the_whitespace_tokenizer_changes_nothing():
    found = segments(" A,\tb&amp;\r\n\nc\xa0d www.x.org ", Settings(tokenizer="whitespace", breaks="line"))
    assert found == [["A,", "b&amp;", "c\xa0d", "www.x.org"]]


@pytest.mark.parametrize("text", ["", " \n", "?!", "\udcff"])
def test_no_tokens_give_no_segments(text):
    assert segments(text, Settings()) == []
