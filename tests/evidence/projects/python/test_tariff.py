from tariff import tax


def test_tax_is_a_fifth():
    assert tax(10) == 2
