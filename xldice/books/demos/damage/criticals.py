"""Formulas that part the dice of a damage roll from its flat part, since a critical rolls only the dice again."""

from dataclasses import dataclass

from xldice.books.demos import style
from xldice.books.demos.page import Page, whole_numbers
from xldice.notation.scanner import LOOK_ALIKES

_LONGEST, _MOST_TERMS = 80, 6
ADVICE = (
    f"write each damage as a plain sum such as 2d6+d4+3, of at most {_MOST_TERMS} terms and {_LONGEST} characters."
    " A critical cannot double only the dice of a bracket or a rule that has a + or - in it."
)
_LEVELS = whole_numbers(20, ";")
_PLACES = whole_numbers(_LONGEST, ",")
_PLUSES, _MINUSES = (
    sign + "".join(chr(odd) for odd, plain in LOOK_ALIKES.items() if plain == ord(sign)) for sign in "+-"
)
_TEXT = style.LABEL.but(size=10, shrink=True)


@dataclass(frozen=True)
class Split:
    dice: str
    """A formula for the roll less its flat terms."""
    is_sound: str
    """A cell with 1, or with 0 if that formula may be wrong."""


def add_headers(page: Page, row: int) -> None:
    page.heading(f"B{row}:Q{row}", "Each damage term by term, since a critical rolls only the dice again")
    headers = ["Roll", "Sound", "Split", None, "Terms", *[None] * (_MOST_TERMS - 1), "Which have dice"]
    page.headers(f"B{row + 1}:Q{row + 1}", headers, left=16)


def split(page: Page, row: int, typed: str) -> Split:
    """Fills a row with the roll in the cell `typed`, cut at each sign outside brackets."""
    roll, cut, terms, have_dice = f"B{row}", f"D{row}", f"F{row}:K{row}", f"L{row}:Q{row}"
    page.formula(roll, f"={typed}", _TEXT)
    letter, so_far = f"MID({roll},{_PLACES},1)", f"LEFT({roll},{_PLACES})"
    opened, closed = (f'LEN(SUBSTITUTE(SUBSTITUTE({so_far},"{a}",""),"{b}",""))' for a, b in ("({", ")}"))
    is_plus, is_minus = (f'ISNUMBER(FIND({letter},"{signs}"))*({letter}<>"")' for signs in (_PLUSES, _MINUSES))
    mark = f'IF(({is_plus}+{is_minus})*({opened}={closed})*({_PLACES}>1),"|","")'
    page.array(cut, f'=_xlfn.TEXTJOIN("",TRUE,{mark}&IF({is_plus},"+",IF({is_minus},"-",{letter})))', _TEXT)
    spaced = f'SUBSTITUTE({cut}&REPT("|+0",{_MOST_TERMS}),"|",REPT(" ",{2 * _LONGEST}))'
    for place, (term, flag) in enumerate(zip("FGHIJK", "LMNOPQ", strict=True)):
        page.formula(f"{term}{row}", f"=TRIM(MID({spaced},{place * 2 * _LONGEST + 1},{2 * _LONGEST}))", _TEXT)
        # A term such as "+3 fire" is a roll only after a die.
        page.array(f"{flag}{row}", f"={_has_dice(f'{term}{row}', 'd1' if place else '')}", _TEXT)
    fits = f'LEN({roll})<={_LONGEST},LEN({cut})-LEN(SUBSTITUTE({cut},"|",""))<{_MOST_TERMS}'
    page.formula(f"C{row}", f"=IF(AND({fits},COUNT({have_dice})={_MOST_TERMS}),1,0)", _TEXT)
    return Split(f'_xlfn.TEXTJOIN("",TRUE,IF({have_dice}=1,{terms},""))&"+0"', f"C{row}")


def _has_dice(term: str, before: str) -> str:
    """1 if a term varies at any level, 0 if not, and "?" if it is no roll or may hide a flat part, as 2*(d6+3) does."""
    # Adding the level spares a term that never grows the caution for an unused value.
    spreads = f'DICE_STDEV("@1+level","{before}"&{term},Rules,Fight,{{"level","@5"}},{_LEVELS})'
    unsigned = f'TRIM(MID({term},IF(OR(LEFT({term},1)="+",LEFT({term},1)="-"),2,1),{_LONGEST}))'
    spelt_out = f"IFERROR(VLOOKUP({unsigned},Rules,2,FALSE),{unsigned})"
    # A sign before ")d" only says how many dice there are.
    tail = f'RIGHT(SUBSTITUTE(LOWER({spelt_out}),")d",REPT(" ",{_LONGEST})),{_LONGEST})'
    has_sign = f'OR(ISNUMBER(FIND("+",{tail})),ISNUMBER(FIND("-",{tail})))'
    return f'IF(OR({term}="0",{term}="+0"),0,IFERROR(IF(SUM({spreads})=0,0,IF({has_sign},"?",1)),"?"))'
