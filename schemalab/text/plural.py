"""Numbers with their nouns, for the app, the command line and the notebook."""

import re


def plural(number: float, noun: str) -> str:
    """The form of a regular noun that goes with the number."""
    return noun if number == 1 else re.sub(r"(?<![aeiou])y$", "ie", noun) + "s"


def count(number: int, noun: str) -> str:
    """Such as "1 request" or "1,200 requests"."""
    return f"{number:,} {plural(number, noun)}"
