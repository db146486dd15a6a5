import pytest
from readers.reading import read, refusal

MAILBOX = b"""From ana@a.org Fri Mar  1 09:11:00 2024
Message-ID: <1@a.org>
From: Ana <ana@a.org>
To: bo@b.org, "Cy, Jr" <cy@b.org>
Subject: =?utf-8?q?Caf=C3=A9?=
Date: Fri, 1 Mar 2024 09:11:00 +0100
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

caf=E9 at the pi=
er
--inner
Content-Type: text/html

<p>the same again</p>
--inner--
--outer
Content-Type: text/plain
Content-Disposition: attachment; filename=a.txt

attached
--outer--

From bo@b.org Fri Mar  1 09:12:00 2024
From: bo@b.org
Date: never
Content-Type: text/html

<style>p {}</style><p>yes</p>

From here on
>From there
"""


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r", b" \n"])
def test_mail(save, line_end):
    corpus = read(save("Inbox", MAILBOX.replace(b"\n", line_end).replace(b"\n \n", b"\n\n")))
    assert corpus.texts == ["café at the pier", "yes|From here on From there"]
    assert (corpus.ids, corpus.lines) == (["1@a.org", None], [1, 30])
    first = {
        "subject": "Café",
        "from": "ana@a.org",
        "to": ["bo@b.org", "cy@b.org"],
        "date": "2024-03-01T09:11:00+01:00",
    }
    assert corpus.fields == [first, {"from": "bo@b.org"}]
    message = save("a.eml", MAILBOX.partition(b"\n")[2].partition(b"\nFrom bo")[0])
    assert read(message, text_field=["subject", "text"]).texts == ["Café|café at the pier"]
    assert "not an e-mail" in refusal(save("a.mbox", "just some words"))


@pytest.mark.parametrize(
    ("header", "counts"),
    [
        ("X-Mozilla-Status: 0009", False),
        ("X-Mozilla-Status2: 00200000", False),
        ("X-Status: D", False),
        ("X-IMAP: 1 2", False),
        ("X-Mozilla-Status: 8001\nX-Mozilla-Status2: 10000000\nX-Status: A", True),
    ],
)
def test_deleted_mail_is_listed_and_not_counted(save, header, counts):
    corpus = read(save("Inbox", f"From - Fri Mar 01 09:11:00 2024\n{header}\n\nred fox\n"))
    assert (corpus.texts, corpus.rejected_lines) == ((["red fox"], []) if counts else ([], [1]))


def test_a_sentence_with_a_time_starts_no_message(save):
    assert read(save("a.mbox", "From a\nTo: b@b.org\n\nred\n\nFrom 9:30 on\nNote: fox\n")).lines == [1]


@pytest.mark.parametrize(
    "lines",
    [
        "From 9:30 on 3 March 2024 we close\nNote: bring keys",
        "From Ann\nPS: bring keys",
        "From Monday\nTo: Friday",
        "From Ann\nSubject: keys\nTo: bo@b.org",
        "From 2024\nhttps://example.org/keys",
    ],
)
def test_a_line_of_a_body_that_is_not_escaped_starts_no_message(save, lines):
    message = f"From ana@a.org Fri Mar  1 09:11:00 2024\nSubject: a\n\nred\n\n{lines}\n\nfox\n\n"
    assert read(save("a.mbox", message * 2)).texts == [f"red {' '.join(lines.split())} fox"] * 2


@pytest.mark.parametrize("start", ["From ana@a.org", "From ", "From a 2024-03-01 09:11", "From a Fri, 1 Mar 2024 9:11"])
def test_other_separators_need_a_header_of_mail(save, start):
    message = f"{start}\nX-Id: 1\nSubject: a\n\nred\n\nFrom Ann\nPS: fox\n\n"
    assert read(save("a.mbox", message * 2)).texts == ["red From Ann PS: fox"] * 2
    joined = f"From - Fri Mar 01 09:11:00 2024\nTo: b@b.org\n\nred\n\n{start}\nX-Id: 1\nFrom: a@a.org\n\nfox\n"
    assert read(save("b.mbox", joined)).texts == ["red", "fox"]
