def charge(cents, listener=None):
    if cents > 1000:
        raise ValueError("too much")
    if listener:
        listener.charged(cents)
    return cents + 30
