def test_a_neighbours_counts_are_those_of_the_two_pairs(demo_store):
    for neighbor, count, left, right in demo_store.neighbors("tariff", limit=5).rows():
        assert [left, right] == demo_store.count([f"{neighbor} tariff", f"tariff {neighbor}"])["tf"].to_list()
        assert count == left + right
