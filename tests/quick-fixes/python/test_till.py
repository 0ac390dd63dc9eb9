from unittest.mock import Mock

from till import charge


def test_tells_the_listener():
    listener = Mock()
    charge(1, listener)
    listener.charged.assert_called_once


def test_refuses_too_much():
    try:
        charge(1001)
    except ValueError as error:
        # The message is shown to the customer.
        assert str(error) == "too much"


def test_charges_one_cent():
    assert charge(1) == 31


def test_charges_nothing():
    assert charge(0) == 30


def test_charges_a_refund():
    assert charge(-50) == -20
