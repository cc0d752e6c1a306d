"""Where in a user's text a part of a roll was written, and the rewrites that a message offers for it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn, Self

from xldice import cautions
from xldice.errors import BadValue, DiceError, quoted

_LONGEST_OFFER = 400
_MOST_MENDS = 20


class Span(NamedTuple):
    """A stretch of a user's text, by its offsets."""

    source: str
    """The whole text, with look-alike characters made plain. A column in it is a column of what was typed."""
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source[self.start : self.end].strip()

    def through(self, last: "Span") -> "Span":
        """The span from the start of this one to the end of `last`."""
        return self._replace(end=last.end)

    def after(self, first: "Span") -> "Span":
        """The part of this span that follows another."""
        return self._replace(start=first.end)

    def rewrite(self, replacement: str, purpose: str = "") -> "Rewrite":
        """An offer of other text in this span's place. `purpose` ends the offer, as "for one roll" does."""
        return Rewrite(self, replacement, purpose)

    def refuse(self, cause: str, *rewrites: "Rewrite") -> NoReturn:
        raise Slip(Advice.of(self, cause, rewrites))

    def caution(self, cause: str, *rewrites: "Rewrite") -> None:
        cautions.caution(Caution(Advice.of(self, cause, rewrites)))


class Rewrite(NamedTuple):
    """Other text in place of a span."""

    span: Span
    replacement: str
    purpose: str
    as_read: bool = False
    """Whether it spells out what xldice itself would take the text to mean."""

    @property
    def roll(self) -> str:
        """The whole roll, once it is rewritten."""
        source, start, end = self.span
        before, after = source[:start], source[len(source[:end].rstrip()) if end > start else end :]
        # Two words must not run together, as `not` and `sum` would.
        gap = " " if before[-1:].isalpha() and self.replacement[:1].isalpha() else ""
        return (before + gap + self.replacement + after).strip()


class Advice(NamedTuple):
    """The text of a refusal or a caution."""

    place: Span
    cause: str
    offers: tuple[tuple[Rewrite, str | None], ...]
    """Each rewrite with its whole roll, or with None if that roll has another fault."""
    cell: str = ""
    """Which cell holds the text, such as "@1", if it is not the roll itself."""

    @classmethod
    def of(cls, place: Span, cause: str, rewrites: Sequence[Rewrite]) -> "Advice":
        return cls(place, cause, tuple((rewrite, rewrite.roll) for rewrite in rewrites))

    def lying_in(self, cell: str) -> "Advice":
        """The same advice, said of this cell unless it names one already."""
        return self if self.cell else self._replace(cell=cell)

    def proofread(self, read: Callable[[str], object]) -> "Advice":
        """The same advice, offering only whole rolls that `read` accepts. Further slips in them are mended alike."""
        offers = ((rewrite, roll and _accepted(roll, rewrite.purpose, read)) for rewrite, roll in self.offers)
        return self._replace(offers=tuple(offers))

    def __str__(self) -> str:
        """A roll that is too long to repeat, or that has another fault, shows only what changes."""
        offers, last_verb = [], ""
        for rewrite, roll in self.offers:
            if roll and len(roll) <= _LONGEST_OFFER:
                # A label goes in single quotes where it can, so that the offer can be pasted into a formula.
                verb, offer = "write ", '"' + (roll if "'" in roll else roll.replace('"', "'")) + '"'
            else:
                verb, offer = "change ", f"{quoted(rewrite.span.text, 80)} to {quoted(rewrite.replacement, 120)}"
            offers.append(f"{verb * (verb != last_verb)}{offer} {rewrite.purpose}".rstrip())
            last_verb = verb
        if len(offers) > 1:
            offers[-1] = f"or {offers[-1]}"
        cause = f"in {self.cell}, " * bool(self.cell) + f"column {self.place.start + 1}: {self.cause}"
        return f"{cause}: {', '.join(offers)}" if offers else cause


class Slip(BadValue):
    """A refusal whose rewrites can still be proofread."""

    def __init__(self, advice: Advice) -> None:
        super().__init__(str(advice))
        self.advice = advice


class Caution(str):
    """A caution whose rewrites can still be proofread."""

    __slots__ = ("advice",)
    advice: Advice

    def __new__(cls, advice: Advice) -> Self:
        text = super().__new__(cls, advice)
        text.advice = advice
        return text


def _accepted(roll: str, purpose: str, read: Callable[[str], object]) -> str | None:
    """The roll, with any further slips mended, if `read` then accepts it. Otherwise None."""
    for _ in range(_MOST_MENDS if len(roll) <= _LONGEST_OFFER else 0):
        try:
            with cautions.collected():
                read(roll)
        except Slip as slip:
            mends = sorted(
                (rewrite for rewrite, _ in slip.advice.offers), key=lambda x: (x.purpose != purpose, not x.as_read)
            )
            if not mends or len(mends[0].span.source.strip()) != len(roll):
                return None
            roll = mends[0].roll
        except DiceError:
            return None
        else:
            return roll
    return None
