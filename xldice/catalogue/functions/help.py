"""Functions that tell the user what a roll means, or what went wrong."""

from contextlib import suppress
from typing import Annotated

from xldice import budget, cautions, exact, limits
from xldice.catalogue import refusals, rolls
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.kinds import Draft
from xldice.errors import BadValue, DiceError, TooBig
from xldice.notation import explain

CATEGORY = "Help"


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example("4d6kh3", gives="Roll four 6-sided dice, keep the highest 3, and add them up."),
        Example("d20+@1>=15", 5, gives="Give 1 if one 20-sided die plus 5 is at least 15, and otherwise 0."),
        Example("d1!", gives="Refused (#NUM!): every face of the die explodes, so the roll can never end."),
    ],
)
def dice_explain(roll: Annotated[Draft, "The roll to explain."]) -> str:
    """The roll in plain words, or why it is refused and how to mend it."""
    try:
        root = roll()
        # Some faults, such as a division by zero, show only once the roll is worked out.
        with suppress(TooBig), budget.Budget(limits.SECOND / 4):
            exact.odds(root)
    except DiceError as error:
        return _ended(f"Refused ({error.code}): {error}")
    words = explain(root)
    try:
        rolls.refuse_doubtful_number(root)
    except BadValue as error:
        words = _ended(f"As an event: {words} As a roll it is refused: {error}")
    return words if len(words) <= limits.CELL_TEXT else words[: limits.CELL_TEXT - 3] + "..."


@worksheet(category=CATEGORY, volatile=True, examples=[Example()])
def dice_why() -> list[list[str]]:
    """The latest refusals, newest first: the call, its error value and the reason.

    An error value carries no message, so this is where to read it. If the list lags behind, recalculate (F9).
    """
    rows = [[refusal.call, refusal.code, refusal.reason] for refusal in list(refusals.LATEST)]
    return rows or [["", "", "Nothing has been refused."]]


@worksheet(
    category=CATEGORY,
    values=True,
    volatile=True,
    sweeps_with="roll",
    examples=[
        Example("4d6kh3", gives="ok"),
        Example(
            "d20[+3 str]",
            gives='Caution: column 4: the tag [+3 str] is only a note, so its bonus is left out: write "d20+3[str]" '
            "to count it.",
        ),
        Example(),
    ],
)
def dice_check(
    roll: Annotated[Draft | None, "The roll to check. Leave it out for the latest cautions of all calls."] = None,
) -> list[list[str]] | str:
    """The ways in which a roll may not mean what you meant, each with its rewrite, or "ok".

    With no roll, it lists the latest cautions of all calls, newest first: the call and the caution.
    """
    if roll is None:
        return [list(entry) for entry in list(refusals.CAUTIONS)] or [["", "Nothing has had a caution."]]
    with cautions.collected() as raised:
        roll()
    # Those so far are about the call as a whole, such as a value that no roll uses.
    texts = [*cautions.so_far(), *raised][: limits.CAUTIONS_OF_A_CALL]
    return " ".join(f"Caution: {text}." for text in texts) or "ok"


def _ended(sentence: str) -> str:
    """With a full stop, unless it is a question."""
    return sentence if sentence.endswith("?") else f"{sentence}."
