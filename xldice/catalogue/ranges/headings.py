"""The words that people head their ranges with, in the commonest languages, and what each says of its cells."""

import re
import unicodedata
from functools import lru_cache

from xldice.catalogue.cells import Cell, tidy


@lru_cache(maxsize=1024)
def _split(text: str) -> tuple[str, ...]:
    bare = "".join(c for c in unicodedata.normalize("NFKD", tidy(text)) if not unicodedata.combining(c))
    return tuple(re.findall(r"[^\W\d_]+|[#%]", bare.casefold()))


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(_split(text))


TOTAL = _vocabulary("""
    total totals sum subtotal gesamt summe insgesamt gesamtsumme totale totali totaux somme somma suma soma totales
    totaal som summa totalt razem celkem yhteensä összesen toplam итого всего сумма 合計 合计 总计 總計 합계 Σ""")
AVERAGE = _vocabulary("mean average avg median ev mittelwert durchschnitt moyenne media promedio gemiddelde 平均")
WEIGHT = _vocabulary("""
    weight weights count counts copies chance chances probability probabilities prob frequency freq tally tallies ways
    times observed quantity qty percent percentage % likelihood gewicht anzahl häufigkeit wahrscheinlichkeit poids
    probabilité fréquence effectif peso probabilidad frecuencia cantidad probabilità frequenza probabilidade
    frequência kans aantal waga prawdopodobieństwo вес вероятность частота 確率 概率 权重 重み 回数 次数""")
NUMBERING = _vocabulary("# no nr num index id trial round turn row attempt runde versuch essai tour ronda turno номер")
SIDE = _vocabulary("face faces side sides seite seiten cara caras lado faccia facce zijde грань")
# The only words that head a list of text, where any other word may be a face.
FACE_LIST = _vocabulary("face faces side sides symbol symbols card cards name names result results outcome outcomes")
THROW = SIDE | _vocabulary("""
    roll throw die dice matches wurf würfel augen augenzahl dé dés jet lancer dado dados dadi tirada tiro lancio
    rolagem worp dobbelsteen rzut бросок кубик 出目 点数""")
PAY = _vocabulary("pay pays payout payouts payoff auszahlung paiement pago pagamento uitbetaling выплата 配当")
PRIZE = PAY | _vocabulary("win wins winnings prize prizes odds reward gewinn preis gain gains premio vincita prijs")
VALUE = PRIZE | _vocabulary("""
    value values result results outcome outcomes damage points pips score amount wert ergebnis schaden punkte valeur
    résultat dégâts valor resultado daño valore risultato waarde uitkomst wynik значение результат 結果 结果""")
NOTES = _vocabulary("note notes comment comments remark remarks description notiz bemerkung kommentar remarque notas")
SETTING = _vocabulary("bonus modifier mod dc target level stake bet year")
_COLLECTION = THROW | _vocabulary("rolls rolled throws sided log table list deck data würfe lancers tiradas tabelle")
_KNOWN = (
    TOTAL | WEIGHT | NUMBERING | FACE_LIST | VALUE | SETTING | _COLLECTION
    | _vocabulary("number numbers key label item weapon weapons option options series low high min max from to hits")
)  # fmt: skip
_FILLER = _vocabulary("of the in all grand relative drop exact net number n rolled rolls cards général de des")
# With one of these, a heading word is part of what a face does: "Roll again", "No damage".
_ACTION = _vocabulary("again double triple half extra lose zero any")
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_DICE = re.compile(r"(?<![a-z])[dw] *[0-9%{(]", re.IGNORECASE)
_AMOUNT = re.compile(r"[-+~<>=$€£¥ ]*(?!(?:19|20)\d\d )\d[\d.,]*+(?!st\b|nd\b|rd\b|th\b)\D+|[x*] ?\d+", re.IGNORECASE)
_ODDS = re.compile(r"\d ?(?:to|for|in|:) ?\d", re.IGNORECASE)
# Words that stand for a face or for some outcomes, and so never head a range.
_NO_HEADING = re.compile(r"blank|empty|miss|none|nothing|\W?[0-9.]+ (?:or|to|in|and)\b.*", re.IGNORECASE)


def words(value: Cell) -> tuple[str, ...]:
    """The words of a cell in lower case, without accents, or a unit in brackets."""
    if not isinstance(value, str):
        return ()
    return _split(_BRACKETS.sub(" ", value[:200])) or _split(value[:200])


def is_one_of(value: Cell, vocabulary: frozenset[str]) -> bool:
    """Whether the cell is one of those words, give or take a unit and small words: "Drop chance (%)"."""
    found = set(words(value))
    if len(found) > 1:
        found -= {"%"}
    return bool(found & vocabulary) and found <= vocabulary | _FILLER


def starts_total(value: Cell) -> bool:
    """Whether the first word is one for a total, as it also is in "Total defeat"."""
    found = [word for word in words(value) if word != "grand"]
    return bool(found) and found[0] in TOTAL and tidy(str(value))[0] not in "'\""


def is_total(value: Cell) -> bool:
    """Whether the cell is sure to name a total, as "Total" and "Sum of weights" are."""
    return starts_total(value) and set(words(value)) <= (_KNOWN - PRIZE) | _FILLER


def is_numbering(value: Cell) -> bool:
    """True of "#", "Round" and "Roll no.", but not of "Die #2"."""
    found = set(words(value))
    return bool(found & NUMBERING) and found <= NUMBERING | THROW | {"number"} and not has_digit(value)


def names_dice(value: Cell) -> bool:
    return isinstance(value, str) and bool(_DICE.search(value))


def has_digit(value: Cell) -> bool:
    return isinstance(value, str) and any(map(str.isdigit, value))


def is_unit(value: Cell) -> bool:
    """Whether the cell is a unit or a ruled line, as may stand between a heading and its cells."""
    if not isinstance(value, str):
        return False
    text = tidy(value)
    return (
        text == "%" or bool(_BRACKETS.fullmatch(text) and not has_digit(text)) or bool(re.fullmatch(r"[-=_]{3,}", text))
    )


def may_head(text: str) -> bool:
    """Whether the text can be a heading: words, "#" or a ruled line. "1,2" or "-" is data gone wrong."""
    text = tidy(text)
    is_rule = text in ("#", "%") or (len(text) > 2 and not has_digit(text))
    return (is_rule or any(map(str.isalpha, text))) and not _NO_HEADING.fullmatch(text)


def has_odds(value: Cell) -> bool:
    return isinstance(value, str) and bool(_ODDS.search(_BRACKETS.sub("", tidy(value)[:200])))


def is_amount(value: Cell) -> bool:
    """Whether the cell is a number with words, such as "10 gp" or "pays 4 to 1". Not "2d6", nor "100 rolls"."""
    if not isinstance(value, str) or names_dice(value):
        return False
    text, found = _BRACKETS.sub("", tidy(value)[:200]).strip(), set(words(value))
    if found & _COLLECTION or (len(found) > 1 and found & _KNOWN and not has_odds(text)):
        return False
    return bool(_AMOUNT.fullmatch(text) or has_odds(text))


def is_known(value: Cell) -> bool:
    """Whether the text is surely a heading or a title."""
    if not isinstance(value, str) or is_amount(value):
        return False
    found = words(value)
    if _ACTION.intersection(found) or (len(found) > 1 and found[0] == "no" and found[1] != "of"):
        return False
    if _AMOUNT.fullmatch(tidy(value)[:200]) and not _COLLECTION.intersection(found):
        return names_dice(value)
    return bool(_KNOWN.intersection(found)) or names_dice(value) or is_unit(value) or tidy(value).endswith(":")
