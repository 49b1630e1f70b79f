"""In text for a reader, a string is literal. Mathematics and bold type are marked, and each output writes them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Math:
    """This is mathematics in the notation of TeX, without the dollar signs."""

    source: str


@dataclass(frozen=True)
class Bold:
    text: str


@dataclass(frozen=True)
class FitCount:
    """This count follows an entry of a table, and says how many of its fits failed, or warned."""

    count: int
    what: str

    @property
    def text(self) -> str:
        return f" [{self.count} {self.what}]"


Span = str | Math | Bold | FitCount
Text = Span | tuple[Span, ...]

_DOLLAR = re.compile(r"(?<!\\)\$")
#: A line may be broken at any space that is not beside an equals sign, so that "n = 100" stays together.
LINE_BREAK = re.compile(r"(?<!=) (?!=)")


def spans(*texts: Text) -> tuple[Span, ...]:
    """Return the parts of these texts, one after the other."""
    return tuple(span for text in texts for span in (text if isinstance(text, tuple) else [text]) if span != "")


def merged(*texts: Text) -> Text:
    """Return these texts one after the other. The result is a string if none of them has a marked part."""
    parts = spans(*texts)
    return "".join(map(str, parts)) if all(isinstance(part, str) for part in parts) else parts


def joined(separator: str, texts: Iterable[Text]) -> Text:
    """Join the texts as `str.join` does, but leave out those that are empty."""
    return spans(*(part for text in texts if spans(text) for part in (separator, text)))[1:]


def plain(text: Text) -> str:
    """Return a text for the terminal. Its mathematics stands between dollar signs, as the user typed it."""
    return "".join(
        span if isinstance(span, str) else f"${span.source}$" if isinstance(span, Math) else span.text
        for span in spans(text)
    )


def math_in(*texts: Text) -> list[str]:
    """Return the source of each piece of mathematics in these texts."""
    return [span.source for span in spans(*texts) if isinstance(span, Math)]


def has_open_math(label: str) -> bool:
    """Return whether a dollar sign in a label opens mathematics that is never closed."""
    return len(_DOLLAR.findall(label)) % 2 == 1


def from_label(label: str) -> Text:
    r"""Read a label of the config, in which $…$ is mathematics and \$ is a dollar sign."""
    if has_open_math(label):
        return label
    parts = _DOLLAR.split(label)
    return spans(*(Math(part) if at % 2 else part.replace(r"\$", "$") for at, part in enumerate(parts)))
