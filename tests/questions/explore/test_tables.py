def test_every_listed_column_can_be_selected_and_no_internal_table_is_listed(demo_store):
    listed = dict(demo_store.tables().group_by("table").agg("column").rows())
    for table, columns in listed.items():
        assert demo_store.sql(f"FROM {table} LIMIT 0").columns == columns
    assert "ngrams" in listed
    assert not {"ngram_rows", "ngram_counts"} & listed.keys()
