"""Users' text and numbers, made fit for a one-line message."""

from collections.abc import Iterable

MAX_QUOTED = 80


def quote(text: object) -> str:
    """In quotes and on one line, with control characters spelled out."""
    text = str(text)
    half = MAX_QUOTED // 2
    return repr(text if len(text) <= MAX_QUOTED else f"{text[:half]}...{text[-half:]}")


def encodable(text: object) -> str:
    """A file name or tag that is not UTF-8 must not stop the run."""
    return str(text).encode(errors="replace").decode()


def listing(items: Iterable[str], most: int = 4) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    shown = list(items)
    if len(shown) > most:
        shown = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quote_all(texts: Iterable[object], most: int = 4) -> str:
    return listing(map(quote, texts), most)


def count(number: int, noun: str) -> str:
    """`1 class`, `1,200 classes`."""
    ending = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"
