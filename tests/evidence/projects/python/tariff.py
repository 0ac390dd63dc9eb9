def tax(cents: int) -> int:
    return cents // 5
