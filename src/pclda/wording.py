"""Write values for a reader."""

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"


def number(value: object, digits: int = 6) -> str:
    """Write a value of the config briefly: 0.3, 4000, 5×10⁷, 10⁹."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, int | float):
        return str(value)
    if not abs(value) < 1e18 or value != int(value):
        return f"{value:.{digits}g}"
    whole = str(int(value))
    if value >= 1e5 and len(whole.rstrip("0")) <= 2:
        power = "10" + str(len(whole) - 1).translate(str.maketrans("0123456789", SUPERSCRIPTS))
        return f"{int(whole[:2]) / 10:g}×{power}".removeprefix("1×")
    return whole


def counted(count: int, noun: str) -> str:
    """Write a count, such as "1 cell" or "1,000 cells". The noun may be singular or plural."""
    singular = noun.removesuffix("s")
    return f"1 {singular}" if count == 1 else f"{count:,} {singular}s"
