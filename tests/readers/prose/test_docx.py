import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from readers.reading import read, refusal
from readers.samples import word_document, zipped


def test_a_word_document(save):
    def fill(document):
        document.core_properties.author = "Ana"
        paragraph = document.add_paragraph("wild ")
        paragraph.add_run("ye").bold = True
        space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
        paragraph._p.append(parse_xml(f"<w:ins {space}><w:r><w:t>ast</w:t></w:r></w:ins>"))
        paragraph._p.append(parse_xml(f"<w:del {space}><w:r><w:delText>gone</w:delText></w:r></w:del>"))
        paragraph.add_run(" unseen").font.hidden = True
        paragraph.add_run("s").font.hidden = False
        left, right = document.add_table(1, 2).rows[0].cells
        left.text, right.text = "red\tfox", "owl"
        document.sections[0].header.paragraphs[0].text = "running head"
        notes = f"<w:footnotes {space}><w:footnote><w:p><w:r><w:t>a note</w:t></w:r></w:p></w:footnote></w:footnotes>"
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    corpus = read(path := save("a.docx", word_document(fill)))
    assert (corpus.texts, corpus.fields[0]["author"]) == (["wild yeasts|red fox|owl|a note"], "Ana")
    assert read(path, docs="paragraph").texts == ["wild yeasts", "red fox", "owl", "a note"]
    assert read(str(save("~$a.docx", "locked").with_name("*.docx"))).texts == corpus.texts
    assert "--format" in refusal(save("a.bin", path.read_bytes()))


TRANSITIONAL = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006",
    "http://schemas.openxmlformats.org/officeDocument/2006",
)
STRICT = ("http://purl.oclc.org/ooxml/wordprocessingml", "http://purl.oclc.org/ooxml/officeDocument")


def package(body, parts=(), spaces=TRANSITIONAL):
    """Each part is its kind, its name and its content."""

    def links(parts):
        link = '<Relationship Id="{1}" Type="{space}/relationships/{0}" Target="{1}"/>'
        return f"<Relationships>{''.join(link.format(*part, space=spaces[1]) for part in parts)}</Relationships>"

    declared = f'xmlns:w="{spaces[0]}/main" xmlns:r="{spaces[1]}/relationships"'
    return zipped(
        {
            "_rels/.rels": links([("officeDocument", "/word/main.xml")]),
            "word/_rels/main.xml.rels": links(parts),
            "word/main.xml": f"<w:document {declared}><w:body>{body}</w:body></w:document>",
            **{f"word/{name}": content.replace("SPACES", declared) for _, name, content in parts},
        }
    )


def paragraph(text, style="", run=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>{text}</w:t></w:r></w:p>'


@pytest.mark.parametrize("spaces", [TRANSITIONAL, STRICT])
def test_text_that_a_style_hides_is_left_out(save, spaces):
    styles = """<w:styles SPACES><w:style w:styleId="Hint"><w:rPr><w:vanish/></w:rPr></w:style>
    <w:style w:styleId="Heir"><w:basedOn w:val="Hint"/></w:style>
    <w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style></w:styles>"""
    body = paragraph("no", "Heir") + paragraph("no", run='<w:rStyle w:val="Hint"/>') + paragraph("red", "Loop")
    body += paragraph("fox", "Hint", '<w:vanish w:val="0"/>')
    assert read(save("a.docx", package(body, [("styles", "styles.xml", styles)], spaces))).texts == ["red|fox"]


def test_inserted_files_count_and_other_parts_have_a_row(save):
    chunks = {"a.html": "<p>red", "b.mht": "Content-Type: text/html\n\n<p>fox", "c.txt": "owl", "d.rtf": r"{\rtf1 x}"}
    parts = [("aFChunk", *chunk) for chunk in chunks.items()]
    parts += [("chart", "e.xml", "<a/>"), ("comments", "f.xml", "<a><b/></a>")]
    body = paragraph("first") + "".join(f'<w:altChunk r:id="{name}"/>' for name in chunks)
    corpus = read(save("a.docx", package(body, parts)))
    assert corpus.texts == ["first|red|fox|owl"]
    assert [reason.split(": ")[1][:11] for _, reason in corpus.rejects] == ["a chart.", "an inserted", "the comment"]
