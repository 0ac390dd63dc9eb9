class LacunaProbe:
    """Fails its block with what the call in it has returned or raised, as JSON."""

    def __init__(self, number: int, watched: "list[object]") -> None:
        self.number = number
        self.watched = watched
        self.results: list[object] = []
        self.budget = 0

    def __enter__(self) -> "list[object]":
        return self.results

    def __exit__(self, _class: object, error: object, _trace: object) -> None:
        import json

        outcome: dict[str, object]
        if error is None:
            outcome = {"gives": [self.whole(self.results[0], False)]}
        else:
            name = self.letters(type(error).__name__)
            outcome = {"throws": {"class": name, "message": self.letters(error)}}
        watched = [self.whole(value, True) for value in self.watched]
        report = json.dumps({"outcome": outcome, "watched": watched})
        raise AssertionError(f"lacuna-probe:{self.number}:{report}") from None

    @staticmethod
    def letters(text: object) -> "list[int]":
        return [ord(letter) for letter in str(text)]

    def whole(self, value: object, is_variable: bool) -> object:
        self.budget = 300
        try:
            return self.seen(value, 0, is_variable)
        except Exception:  # noqa: BLE001 - Reading a value runs the project's code, which may raise anything.
            return "opaque"

    def scalar(self, value: object) -> object:
        import enum

        kind = type(value)
        if value is None:
            return "null"
        if isinstance(value, enum.Enum):
            return {"constant": self.letters(value.name)}
        if kind is bool:
            return {"bool": value}
        if kind in (int, float):
            return {kind.__name__: repr(value)}
        if kind is str:
            return {"text": self.letters(value)} if len(str(value)) <= 400 else "opaque"
        if (kind.__module__, kind.__name__) == ("decimal", "Decimal"):
            return {"decimal": str(value)}
        if kind.__module__ in ("datetime", "uuid") and kind.__name__ != "timedelta":
            return {"printed": self.letters(getattr(value, "isoformat", value.__str__)())}
        return None

    def seen(self, value: object, depth: int, is_variable: bool) -> object:
        from unittest import mock

        def part(inner: object) -> object:
            return self.seen(inner, depth + 1, False)

        scalar = self.scalar(value)
        if scalar is not None:
            return scalar
        for position, other in enumerate([] if is_variable else self.watched):
            if other is value:
                return {"same": position}
        self.budget -= 1
        if isinstance(value, mock.NonCallableMock):
            if not is_variable:
                return "opaque"
            own = [it for it in value.mock_calls if it[0].isidentifier() or not it[0]]
            calls = [(name or "()", [*args, *named.values()]) for name, args, named in own]
            return {"mock": [[self.letters(name), part(args)] for name, args in calls]}
        if depth > 5 or self.budget < 0:
            return "opaque"
        if isinstance(value, dict):
            entries = [[part(key), part(item)] for key, item in value.items()]
            return {"map": entries} if len(entries) <= 16 else "opaque"
        if isinstance(value, (list, set, tuple)) and not hasattr(value, "_fields"):
            items = [part(item) for item in value]
            if isinstance(value, set):
                items.sort(key=str)
            kind = next(it.__name__ for it in (list, set, tuple) if isinstance(value, it))
            return {kind: items} if len(items) <= 16 else "opaque"
        if callable(value):
            return "opaque"
        names = getattr(value, "_fields", None) or getattr(value, "__dict__", None)
        names = names or getattr(value, "__slots__", None) or ()
        public = [name for name in names if not name.startswith("_")][:24]
        fields = [[self.letters(name), part(getattr(value, name))] for name in public]
        return {"object": [self.letters(type(value).__name__), fields]}
