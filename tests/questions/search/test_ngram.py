def test_an_ngram_has_the_counts_of_its_hits_and_says_whether_it_is_all_stop_words(demo_store):
    for phrase, is_stop in [("civil war", False), ("of the", True)]:
        hits = demo_store.count([phrase]).select("tf", "df").row(0)
        assert demo_store.ngram(phrase).select("tf", "df", "is_stop").row(0) == (*hits, is_stop)
