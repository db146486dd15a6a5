import pytest
from readers.reading import read, refusal


@pytest.mark.parametrize(
    ("kind", "parts", "text"),
    [
        ("mixed", ["text/plain\n\nbefore", "image/png\n\nPNG", "text/plain\n\nafter"], "before|after"),
        ("mixed", ["text/html\n\n<p>body", "text/plain\n\nfooter"], "body|footer"),
        ("mixed", ["text/plain\n\nbody", "text/plain; name=a.txt\n\nfile"], "body"),
        ("mixed", ["image/png\n\nPNG", "text/plain; name=a.txt\n\nbody"], "body"),
        ("mixed", ["text/plain\n\nbody", "text/plain; charset=x-unknown\n\nfooter"], "body|footer"),
        ("related", ["text/html\n\nbody", "text/html\n\nresource"], "body"),
        ("alternative", ["text/plain\n\n ", "text/html\n\n<p>body"], "body"),
        ("mixed", ["text/plain; format=flowed; delsp=yes\n\ntrans \nport  \nfares\n-- \nBo"], "transport fares -- Bo"),
    ],
)
def test_a_body_is_all_that_a_mail_reader_shows(save, kind, parts, text):
    inner = "".join(f"--x\nContent-Type: {part}\n" for part in parts)
    corpus = read(save("a.eml", f"From: josé@b.org\nContent-Type: multipart/{kind}; boundary=x\n\n{inner}--x--\n"))
    assert (corpus.texts, corpus.fields) == ([text], [{"from": "josé@b.org"}])


def multipart(kind, *parts):
    inner = "".join(f"--{kind}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={kind}\n\n{inner}--{kind}--\n"


INNER = "Content-Type: message/rfc822\n{}\nSubject: inner\n\nfox"
PICTURE = "Content-Type: image/png; name=private.png\n\nPNG"


@pytest.mark.parametrize(
    ("message", "texts", "reasons"),
    [
        (multipart("digest", "\nSubject: a\n\nred", "\nSubject: b\n\nfox"), ["red|fox"], []),
        (multipart("mixed", "\nred", INNER.format("Content-Disposition: inline; filename=a.eml\n")), ["red|fox"], []),
        (multipart("mixed", "\nred", INNER.format("Content-Disposition: attachment\n")), ["red"], ["message/rfc822"]),
        (multipart("signed", "\nred", "Content-Type: application/pkcs7-signature; name=smime.p7s\n\nx"), ["red"], []),
        (multipart("encrypted", "Content-Type: application/pgp-encrypted\n\n1", "\nx"), [], ["encrypted"]),
        ("Content-Type: application/pkcs7-mime\nContent-Disposition: attachment\n\nMIIB", [], ["encrypted"]),
        (
            multipart("alternative", "\nred", multipart("related", "Content-Type: text/html\n\nred", PICTURE)),
            ["red"],
            ["image/png"],
        ),
        (
            multipart("report", "\nred", "Content-Type: message/delivery-status\n\nAction: failed"),
            ["red"],
            ["delivery"],
        ),
        ("To: a@b.org\n\n-----BEGIN PGP MESSAGE-----\n\nhQEM\n-----END PGP MESSAGE-----\nred", ["red"], ["encrypted"]),
        ("To: a@b.org\n\nred\nbegin 644 a.txt\n#0V%T\n`\nend\nfox", ["red fox"], ["uuencoded"]),
    ],
)
def test_each_part_counts_or_has_a_row(save, message, texts, reasons):
    corpus = read(save("a.eml", message))
    assert corpus.texts == texts
    assert all(
        cause in reason and "private" not in reason for cause, (_, reason) in zip(reasons, corpus.rejects, strict=True)
    )


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (multipart("mixed", "\nred", "Content-Type: multipart/alternative; boundary=x\n\nlost"), "boundary"),
        ("Content-Transfer-Encoding: base64\n\ncmVkIGZve", "Base64"),
    ],
)
def test_a_broken_part_is_refused(save, message, cause):
    assert cause in refusal(save("a.eml", message))


@pytest.mark.parametrize("name", ["a.eml", "a.mbox"])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_a_file_that_was_saved_in_a_wide_encoding(save, name, encoding):
    latin = "Content-Type: text/plain; charset=latin1\n"
    parts = multipart("mixed", f"{latin}\ncafé", f"{latin}Content-Transfer-Encoding: quoted-printable\n\nth=E9")
    corpus = read(save(name, f"From a\nSubject: Чай\n{parts}".encode(encoding)))
    assert (corpus.texts, corpus.fields) == (["café|thé"], [{"subject": "Чай"}])


@pytest.mark.parametrize(
    ("headers", "fields"),
    [
        ("Date: 2024-03-01T10:00:00Z", {"date": "2024-03-01T10:00:00+00:00"}),
        ("Date: Fri, 1 Mar 2024 10:00:00 -0000", {"date": "2024-03-01T10:00:00+00:00"}),
        (
            "List-Id: Foxes\n <fox.a.org>\nIn-Reply-To: <1@a.org> (Ana)",
            {"list_id": "fox.a.org", "in_reply_to": "1@a.org"},
        ),
        ('X-Gmail-Labels: Inbox,"a, b",=?utf-8?q?Caf=C3=A9?=', {"labels": ["Inbox", "a, b", "Café"]}),
        (
            "To: Team: a@a.org; Bo <b@b.org>\nTo: c@c.org\nCc: undisclosed-recipients:;",
            {"to": ["a@a.org", "b@b.org", "c@c.org"]},
        ),
        (
            "Subject: Re: =?utf-8?q?Caf=C3?=\n =?utf-8?q?=A9?= =?iso-8859-1?q?_don=92t?= é",
            {"subject": "Re: Café don’t é"},
        ),
        ("From: ana at a.org (Ana)", {"from": "ana at a.org (Ana)"}),
    ],
)
def test_headers(save, headers, fields):
    assert read(save("a.eml", f"{headers}\n\nred")).fields == [fields]


def test_many_recipients(save):
    recipients = [f"a.rather.long.name.{number}@example.org" for number in range(35)]
    assert read(save("a.eml", f"To: {', '.join(recipients)}\n\nred")).fields == [{"to": recipients}]
