"""Pieces of formulas that several demos use. None starts with "="."""

from collections.abc import Mapping


def first_that_holds(cases: Mapping[str, str], otherwise: str = '""') -> str:
    """Nested IFs, from conditions to their values. All of them are formulas."""
    formula = otherwise
    for condition, value in reversed(list(cases.items())):
        formula = f"IF({condition},{value},{formula})"
    return formula


def refusal(arguments: str, otherwise: str) -> str:
    """Why a roll is refused. DICE_EXPLAIN reads a roll but does not compute it, so `otherwise` is text for the rest."""
    words = f'IFERROR(DICE_EXPLAIN({arguments}),"")'
    return f'IF(LEFT({words},7)="Refused",{words},"{otherwise}")'


def why_no_mean(arguments: str) -> str:
    other = "It has no mean: it may give labels or records, or be too much work. =DICE_WHY() in a free cell says which."
    return refusal(arguments, other)
