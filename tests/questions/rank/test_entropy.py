"""`entropy`."""


def test_entropy_of_typed_words_and_rankings(demo_store):
    rows = demo_store.entropy(["The", "tariff,", "attleboro"]).to_dicts()
    assert [row["word"] for row in rows] == ["the", "tariff", "attleboro"]
    assert rows[0]["entropy"] > rows[1]["entropy"]
    assert (rows[2]["tf"], rows[2]["entropy"]) == (0, None)
    assert demo_store.entropy(generic=True, limit=1)["word"].item() == "and"
    specific = demo_store.entropy(specific=True)
    assert specific["tf"].min() >= 50
    assert specific["entropy"].is_sorted()
