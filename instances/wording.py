"""Users' names and counts within a sentence. Whatever passes through here is safe for a terminal."""

from collections.abc import Sequence


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def shortened(text: str, width: int = 60) -> str:
    """Printable text of at most `width` characters. Both ends stay, as names often differ only at one."""
    text = printable(text)
    if len(text) <= width:
        return text
    head = width // 2
    tail = width - head - 1
    return f"{text[:head]}…{text[-tail:]}"


def quoted(text: object) -> str:
    return f'"{shortened(str(text))}"'


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(shortened(name) for name in names[:most])
    if len(names) > most:
        return f"{shown} and {len(names) - most} more"
    return shown


def counted(count: object, noun: str) -> str:
    return f"{count} {noun}" if str(count) == "1" else f"{count} {noun}s"
