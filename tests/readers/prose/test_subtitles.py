import pytest
from readers.reading import read, refusal

ROLLING = """WEBVTT
Language: en

NOTE not spoken

intro
00:01.000 --> 00:02.000 align:start
<v Ana>the<00:00:01.100><c> night</c><00:00:01.200><c> train</c>

00:02.000 --> 00:02.010
the night train

00:02.010 --> 00:03.000
the night train
leaves at&nbsp;ten

00:03.000 --> 00:04.000
leaves at ten
1984
"""
SUBRIP = "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>No.</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nNo.\n"


def test_subtitles_are_the_spoken_words_once(save):
    corpus = read(save("a.vtt", ROLLING))
    assert (corpus.texts, corpus.fields) == (
        ["the night train leaves at ten 1984"],
        [{"language": "en", "speakers": ["Ana"]}],
    )
    assert read(save("a.srt", SUBRIP.replace("\n", " \r\n")), docs="line").texts == ["No.", "No."]
    assert "malformed" in refusal(save("a.srt", SUBRIP + "\n3\n00:05 -> 00:06\nlost\n"))


def test_only_markup_is_dropped_from_a_cue(save):
    cue = r"<v Ana>if x<y and y>2<br>then\NC:\New</v><v.loud Bo Ek><ruby>漢<rt>kan</rt></ruby>"
    corpus = read(save("a.vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n{cue}\n"))
    assert (corpus.texts, corpus.fields) == ([r"if x<y and y>2 then C:\New 漢"], [{"speakers": ["Ana", "Bo Ek"]}])


def cues(*texts):
    return "WEBVTT\n\n" + "".join(f"{n}\n00:0{n}.000 --> 00:0{n}.900\n{text}\n\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    ("written", "text", "speakers"),
    [
        (["Ann Lee: red", "Bo: fox: owl"], "red fox: owl", ["Ann Lee", "Bo"]),
        (["Ann Lee: red"], "red", ["Ann Lee"]),
        (
            ["Lee, Ann (she/her): red", "iPhone: fox", "The point is: owl"],
            "red fox The point is: owl",
            ["Lee, Ann (she/her)", "iPhone"],
        ),
        (["[SPEAKER_00]: a", ">> BO: b"], "a b", ["BO", "SPEAKER_00"]),
        (["Ann: a", "b", "c", "Ann: d", "e", "f", "Ann: g", "Bo Ek: h", "i"], "a b c d e f g h i", ["Ann", "Bo Ek"]),
        (["Warning: wet", "at 10:30 we", "left"], "Warning: wet at 10:30 we left", None),
    ],
)
def test_the_names_of_speakers_are_no_speech(save, written, text, speakers):
    corpus = read(save("a.vtt", cues(*written)))
    assert (corpus.texts, corpus.fields[0].get("speakers")) == ([text], speakers)


@pytest.mark.parametrize("name", ["a.sbv", "captions"])
def test_youtube_captions(save, name):
    source = "0:00:00.599,0:00:04.160\nred fox[br]runs\n\n0:00:04.160,0:00:06.770\nfar\n"
    assert read(save(name, source)).texts == ["red fox runs far"]
    assert "malformed" in refusal(save(name, source + "\n0:00:07.000;0:00:08.000\nlost\n"))


def test_a_long_list_of_speakers_is_not_copied_to_every_line(save):
    path = save("a.vtt", cues("".join(f"<v Speaker {number}>red\n" for number in range(200)).strip()))
    assert len(read(path).fields[0]["speakers"]) == 200
    assert read(path, docs="line").long_fields == {"speakers"}


def test_a_blank_line_inside_a_cue_loses_nothing(save):
    assert read(save("a.vtt", cues("red\n\nfox", " \nruns", "far\n\nNOTE no"))).texts == ["red fox runs far"]
