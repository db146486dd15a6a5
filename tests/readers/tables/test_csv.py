import csv
import io
import random

import pytest
from readers.reading import read, refusal

from termchurn.readers.tables.row_ends import RowEnds


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_what_a_csv_writer_wrote_is_read_back(save, any_blocks, delimiter, quoting):
    rng = random.Random(0)
    texts = ["".join(rng.choices('""",;\t\né', k=rng.randrange(6))) + rng.choice(["x", 'x"']) for _ in range(30)]
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, quoting=quoting).writerows([("id", "text"), *enumerate(texts)])
    corpus = read(save("a.csv", out.getvalue()))
    assert (corpus.texts, corpus.ids) == ([" ".join(text.split()) for text in texts], list(map(str, range(30))))
    assert corpus.lines == [2 + at + "".join(texts[:at]).count("\n") for at in range(30)]


def test_rows_end_where_the_standard_library_ends_them():
    rng = random.Random(1)
    for _ in range(300):
        text = "".join(rng.choices('"",\na', k=30)) + '\na"\n'
        reader = csv.reader(io.StringIO(text))
        expected = [reader.line_num for _ in reader]
        scan, size = RowEnds(",", "double"), rng.randrange(1, 9)
        ends = [at + end for at in range(0, len(text), size) for end in scan(text[at : at + size].encode())]
        assert [text.count("\n", 0, end) for end in ends] == expected


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffid,text\n1,red\n2,fox",
        '\ufeff"text","id"\r"red",1\r"fox",2\r',
        "ID; Text \n1;red\n2;fox\n",
        "\n\nid,text\n\n1,red\n,\n \n2,fox\n,,,\n",
        "Survey results\n\nid,text\n1,red\n2,fox\n",
        "Survey; March,,\nExported,today,\n,,\nid,text,x\n1,red,\n2,fox,\n",
        "sep=;\nid;text\n1;red\n2;fox\n",
        "id,text\n1,red,\n2,fox,\n",
        "id,text,,\n1,red\n2,fox,,\n",
        ",id,text\n0,1,red\n1,2,fox\n",
        "id,text\n1,red\nid,text\n2,fox\n",
        "\ufefftext,id\nred,1\n\ufefftext,id\nfox,2\n",
        '\ufeff"text","id"\nred,1\n\ufeff"text","id"\nfox,2\n',
    ],
)
def test_files_as_people_save_them(save, content):
    corpus = read(save("a.csv", content))
    assert (corpus.texts, corpus.ids) == (["red", "fox"], ["1", "2"])


def test_reserved_looking_cells_are_text(save):
    words = ["NULL", "NaN", "NA", "<unk>", "007", "text"]
    corpus = read(save("a.csv", "id,text\n" + "".join(f"{word},{word}\n" for word in words)))
    assert corpus.texts == corpus.ids == words


def test_a_long_cell_arrives_whole(save):
    assert [len(text) for text in read(save("a.csv", 'text,id\n"' + "fox,\n" * 200_000 + '",1')).texts] == [999_999]


def test_one_column_needs_no_quotes(save):
    assert read(save("a.csv", 'text\nred, fox; jumps\n"a\nb"\n')).texts == ["red, fox; jumps", "a b"]


def test_text_fields_join_with_a_break(save):
    assert read(save("a.csv", "b,a\nfox,red\nhen,\n"), text_field=["a", "b"]).texts == ["red|fox", "hen"]


def test_quotes_in_an_unquoted_file_are_text(save):
    assert read(save("a.tsv", 'id\ttext\n1\t"Hi," he said\n2\ta 5" nail\n')).texts == ['"Hi," he said', 'a 5" nail']
    path = save("b.tsv", 'id\ttext\n1\t"Hi\n2\tthere" he said\n')
    assert "line 2" in refusal(path) and "--quoting none" in refusal(path)
    assert read(path, quoting="none").texts == ['"Hi', 'there" he said']


@pytest.mark.parametrize(
    ("content", "keywords", "parts"),
    [
        ("id;body\n1;a, b, c\n", {}, ["line 1", "'id', 'body'", "--text-field"]),
        ("Survey\nid,body\n1,a\n2,b\n", {}, ["line 2", "'id', 'body'"]),
        ("Survey\ntext\nred\n", {}, ["line 1", "'Survey'", "title"]),
        ("Text\nid,text\n1,red\n", {}, ["line 1", "title"]),
        ("id,text\n1,a\n", {"id_field": "key"}, ["'key'", "--id-field"]),
        ('id,text\n1,a\n2,"b\n3,c\n', {}, ["line 3", "never closed", "line 4"]),
        ("id,größe\n1,a\n".encode("cp1252"), {"text_field": "größe"}, ["--encoding"]),
    ],
)
def test_refusals_name_the_cause(save, content, keywords, parts):
    message = refusal(save("a.csv", content), **keywords)
    assert all(part in message for part in parts), message


@pytest.mark.parametrize("row", [b"2,b,c", b"2", b'2,"b"c', b"2,caf\xe9"])
def test_a_bad_row_is_refused_or_listed(save, row):
    path = save("a.csv", b'id,text\n1,"red\nred"\n' + row + b"\n3,fox\n")
    assert "a.csv, line 4" in refusal(path)
    corpus = read(path, on_error="skip")
    assert (corpus.lines, corpus.rejected_lines) == ([2, 5], [4])


@pytest.mark.parametrize("row", ["{}\t{}\n", "{1}\t{0}\n", "{}\t{}\topen\n"])
def test_stray_quotes_never_join_the_rows_of_a_tsv_file(save, row):
    texts = ['"Hi there', "plain", 'size 5"', "last"]
    path = save("a.tsv", "".join(row.format(*cells) for cells in [("id", "text"), *enumerate(texts)]))
    assert refusal(path).endswith("--quoting none")
    assert read(path, quoting="none").texts == texts


@pytest.mark.parametrize(
    "content",
    [
        'id\ttext\n1\t"Hi there\n2\n3\tsize 5"\n',
        'id\ttext\n1\t"Hi there\n2\tplain\textra\n3\tsize 5"\n',
        'id\ttext\n1\t"Hi there\n2\tlong\tsize 5"\n',
        'id\tby\ttext\n1\tAnn\t"Hi there\n2\tsize 5"\n',
        'text\tid\n"Hi there\t1\nplain\nsize 5"\t3\n',
    ],
)
def test_nor_do_they_join_ragged_rows(save, content):
    assert refusal(path := save("a.tsv", content)).endswith("--quoting none")
    assert read(path, on_error="skip").rejected_lines == [2]


def test_a_quoted_cell_of_a_tsv_file_may_have_lines(save):
    assert read(save("a.tsv", 'id\tby\ttext\n1\tAnn\t"red\nfox\tden"\n')).texts == ["red fox den"]
    assert read(save("a.tsv", 'id\ttext\n1\t"a\n\tb\n\t\tc\nd\te\nf"\n')).texts == ["a b c d e f"]
    assert read(save("a.tsv", 'id\ttext\n1\t"red\nfox"\n')).texts == ["red fox"]
    assert read(save("a.tsv", 'id\ttext\n1\t"red\nfox\tden"\n'), format="csv").texts == ["red fox den"]


def test_a_space_after_each_delimiter(save):
    assert read(save("a.csv", "id, text, who\n1, red, Ana\n2, fox, \n")).fields == [{"who": "Ana"}, {}]
