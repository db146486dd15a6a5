import json
import random
import tracemalloc

import pytest
from readers.reading import read, refusal

from termchurn.readers import InputFile, cut, parse
from termchurn.readers.json import values
from termchurn.settings import Settings


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "serialize",
    [
        lambda records: jsonl(*records),
        lambda records: "\ufeff" + jsonl(*records).replace("\n", "\r\n\r\n"),
        json.dumps,
        lambda records: "\n" + json.dumps(records, indent=2, ensure_ascii=False) + "\n",
        lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
    ],
)
def test_every_layout_gives_the_same_documents(save, any_blocks, name, serialize):
    rng = random.Random(0)
    texts = ["x" + "".join(rng.choices('\\\\""[]{},:é', k=rng.randrange(9))) for _ in range(40)]
    records = [{"id": at, "more": [{"text": text}, []], "text": text} for at, text in enumerate(texts)]
    corpus = read(save(name, serialize(records)))
    assert (corpus.texts, corpus.ids) == (texts, [str(at) for at in range(40)])


def test_a_record_of_an_array_is_placed_on_its_first_line(save):
    assert read(save("a.json", json.dumps([{"text": "a"}, {"text": "b"}], indent=1))).lines == [2, 5]


def test_a_broken_array_is_refused_wherever_it_is_cut(save):
    whole = '[{"text": "a"}, {"text": "b"}]'
    for content in [whole[:size] for size in range(1, len(whole))] + [whole + whole, whole + " x"]:
        assert "a.json, line 1" in refusal(save("a.json", content))
    assert read(save("a.json", " [ ]\n")).texts == []


def test_ids_and_other_fields_may_change_type(save):
    ids = [1, "b", 2.5, None, "", "é", {"$oid": "f"}, 2**63 + 1]
    content = jsonl(*({"id": name, "text": "a", "other": name} for name in ids), {"text": "a"}, {"ID": 7, "text": "a"})
    assert read(save("a.jsonl", content)).ids == [
        "1",
        "b",
        "2.5",
        None,
        None,
        "é",
        '{"$oid": "f"}',
        str(2**63 + 1),
        None,
        "7",
    ]


@pytest.mark.parametrize(
    ("record", "fields", "texts"),
    [
        ({"text": ["red fox", "red fox"]}, "text", ["red fox|red fox"]),
        ({"title": "red", "body": "fox"}, ["title", "body"], ["red|fox"]),
        ({"title": None, "body": "fox"}, ["title", "body"], ["fox"]),
        ({"a": {"b": "red"}}, "a.b", ["red"]),
        ({"a.b": "red", "a": {"b": "fox"}}, "a.b", ["red"]),
        ({"a": [{"b": "red"}, {"c": 1}, {"b": ["fox", None]}]}, "a.b", ["red|fox"]),
        ({"a": [{"b": "red"}, {"b": "fox"}]}, "a.1.b", ["fox"]),
        ({"a": None}, "a.b", []),
        ({"Text": "red"}, "text", ["red"]),
        ({"text": 1984}, "text", ["1984"]),
        ({"text": None}, "text", []),
        ({"text": float("nan")}, "text", []),
        ({"text": "red", "score": float("inf")}, "text", ["red"]),
        ({"text": "red\ud83d"}, "text", ["red\ufffd"]),
        ({"text": "fox " * 750_000}, "text", [("fox " * 750_000).strip()]),
    ],
    ids=lambda value: "",
)
def test_text_fields(save, record, fields, texts):
    assert read(save("a.jsonl", jsonl(record)), text_field=fields).texts == texts


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "red', "not valid JSON"),
        (b'{"text": "a"} {"text": "b"}', "not valid JSON"),
        (b'{"text": "r\xe9d"}', "--encoding"),
        (b'{"body": "a", "meta": {"title": 1}}', "'body', 'meta.title'"),
        (b'{"text": {"en": "a"}}', "'text.en'"),
        (b'{"text": true}', "--text-field"),
        (b'["a"]', "must be an object"),
        (b'"text"', "must be an object"),
        (b"null", "must be an object"),
        (b'{"\\u001b[2J": 1}', "\\x1b[2J"),
        (b'{"text": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "1,024 levels"),
        (b'{"a": NaN, "text": ' + b"[" * 100_000, "1,024 levels"),
    ],
    ids=lambda value: "",
)
def test_a_bad_record_is_refused_or_listed(save, line, cause):
    path = save("a.jsonl", b'{"text": "red"}\n\n' + line + b'\n{"text": "fox"}')
    message = refusal(path)
    assert "a.jsonl, line 3" in message and cause in message and all(map(str.isprintable, message.split("\nTry: ")))
    corpus = read(path, on_error="skip")
    assert (corpus.texts, corpus.lines, corpus.rejected_lines) == (["red", "fox"], [1, 4], [3])


@pytest.mark.parametrize("first", ['{"text": "a",', "{"])
def test_a_broken_first_line_costs_only_itself(save, first):
    corpus = read(save("a.jsonl", first + '\n{"text": "b"}\n{"text": "c"}\n'), on_error="skip")
    assert (corpus.texts, corpus.rejected_lines) == (["b", "c"], [1])


def test_nesting_up_to_the_limit_is_read(save):
    deep = "[" * 1020 + '"red"' + "]" * 1020
    assert read(save("a.jsonl", f'{{"text": {deep}, "id": {deep}}}')).texts == ["red"]


def test_joined_files_keep_their_byte_order_marks(save):
    assert read(save("a.jsonl", '\ufeff{"text": "cat cat"}\n' * 2)).texts == ["cat cat"] * 2


def test_skipping_goes_on_after_an_array_item_over_the_limit(save):
    path = save("a.json", json.dumps([{"text": "a"}, {"text": "}," * 50}, {"text": "b"}], indent=1))
    corpus = read(path, limit=50, on_error="skip")
    assert (corpus.texts, len(corpus.rejects)) == (["a", "b"], 1)


@pytest.mark.parametrize("ascii_only", [True, False])
def test_long_strings_read_in_parts_are_the_same(save, monkeypatch, ascii_only):
    monkeypatch.setattr(values, "LONG_STRING_BYTES", 20)
    text = "".join(random.Random(0).choices(["😀", "é" * 333, "\\", '"', "u", "\1"], k=20_000))
    line = json.dumps({"n": 1.5, "text": [text, "fox"], "id": "i" * 30}, ensure_ascii=ascii_only)
    corpus = read(save("a.jsonl", f"{line}\n{line[:9999]}\n{line[:-1]}"), on_error="skip")
    assert (corpus.texts, corpus.ids, corpus.rejected_lines) == ([text + "|fox"], ["i" * 30], [2, 3])


def test_a_large_record_costs_about_two_copies(save):
    text = "😀" + "red fox " * 4_000_000
    path = str(save("a.jsonl", jsonl({"text": "small"}, {"text": text})))
    file = InputFile(path, path, "jsonl", 0)
    read(save("warm.jsonl", jsonl({"text": ["é"]})))
    tracemalloc.start()
    sizes = [len(parse(file, piece, Settings(), 10**8).texts.data) for piece in cut(file, Settings(), 1 << 23, 10**8)]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert sizes == [5, len(text.encode())] and peak < 2.5 * len(text)


@pytest.mark.parametrize("rows", [1, 30_000])
@pytest.mark.parametrize("later", [{"test": [{"text": "fox"}]}, {"more": {"test": [{"text": "fox"}]}}, {"text": "fox"}])
def test_text_beside_the_records_is_never_dropped(save, rows, later):
    path = save("a.json", json.dumps({"train": [{"text": "red"}] * rows} | later))
    if rows > 1 or "text" not in later:
        assert refusal(path, sizes=[1 << 20]).endswith("--records train")
    assert read(path, sizes=[1 << 20], records="train").texts == ["red"] * rows


def test_a_star_is_every_value_of_an_object(save, any_blocks):
    path = save("a.json", '{"posts": {"a.1": {"text": "red"},\n"b": {"id": 7, "text": "fox"}}, "n": 2}')
    assert refusal(path).endswith("--records 'posts.*'")
    corpus = read(path, records="posts.*")
    assert (corpus.texts, corpus.ids, corpus.lines) == (["red", "fox"], ["a.1", "7"], [1, 2])
    corpus = read(path, text_field="posts.*.text")
    assert (corpus.texts, corpus.fields) == (["red|fox"], [{"posts.b.id": 7, "n": 2}])
    path = save("a.json", '{"train": [{"text": "red"}], "version": "1", "test": [{"text": "fox"}]}')
    corpus = read(path, records="*", on_error="skip")
    assert (corpus.texts, len(corpus.rejects)) == (["red", "fox"], 1)


@pytest.mark.parametrize(
    "table",
    [
        {"id": {"0": 1, "1": 2}, "text": {"0": "red fox", "1": "grey wolf"}},
        {"columns": ["id", "text"], "index": [0, 1], "data": [[1, "red fox"], [2, "grey wolf"]]},
    ],
)
def test_the_layouts_of_pandas_are_named(save, table):
    assert 'orient="records"' in refusal(save("a.json", json.dumps(table)))


@pytest.mark.parametrize("number", [10**19 + 1, 2**64 + 1, -(2**63) - 1, 10**40 + 1])
def test_long_numbers_keep_their_digits(save, number):
    records = [{"id": 1, "text": "a"}, {"id": number, "text": "a", "user": {"id": number}}] * 999
    for name, content in ("a.jsonl", jsonl(*records)), ("a.json", json.dumps(records)):
        corpus = read(save(name, content), sizes=[1 << 20])
        assert corpus.ids == ["1", str(number)] * 999 and str(corpus.fields[-1]["user.id"]) == str(number)


@pytest.mark.parametrize(
    ("record", "id_field"),
    [('{"id": %s, "text": "a"}', "id"), ('{"ID": %s, "text": "a"}', "id"), ('{"a": {"n": %s}, "text": "a"}', "a.n")],
)
@pytest.mark.parametrize("long", [10, 1 << 22])
def test_an_id_is_the_number_as_written(save, monkeypatch, record, id_field, long):
    monkeypatch.setattr("termchurn.readers.json.values.LONG_STRING_BYTES", long)
    ids = ["1.1", "1.10", "1e3", "1000", "0.10000000000000000001", "0.1", "2.00"]
    records = [record % number for number in [*ids, "2.0", "NaN"]]
    for name, content in ("a.jsonl", "\n".join(records)), ("a.json", f"[{','.join(records)}]"):
        corpus = read(save(name, content), id_field=id_field)
        assert corpus.ids == [*ids, "2", None] and not any(corpus.fields)
