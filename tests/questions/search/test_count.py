"""tests/search/ has the tests of patterns."""


def test_the_forms_of_a_pattern_add_up_to_its_count(demo_store):
    forms = demo_store.count(["wom?n"], forms=True)
    assert set(forms["form"]) == {"woman", "women"}
    assert forms["tf"].sum() == demo_store.count(["wom?n"])["tf"].item()
