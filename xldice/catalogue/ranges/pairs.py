"""Tables of outcome and result, for pays and for `lookup`."""

from collections.abc import Collection

from xldice.catalogue.cells import Cell, Grid, number_or_none
from xldice.catalogue.ranges import figures, headings, layout
from xldice.catalogue.ranges.layout import Block, Entry, Table
from xldice.core.values import Outcome, shown
from xldice.errors import BadValue

_KEY = headings.THROW | headings.TOTAL | {"outcome", "outcomes"}


def _key(value: Cell, labels: Collection[str]) -> Outcome | None:
    text = figures.label(value).casefold() if isinstance(value, str) else None
    return text if text in labels and figures.face(value) is None else figures.face(value)


def _heads_keys(value: Cell) -> bool:
    return headings.is_one_of(value, _KEY) or headings.names_dice(value)


def _keys_first(table: Table, name: str) -> Table:
    """The table with its columns swapped if its headings show that the pays come first."""
    first, second = table.heading(0), table.heading(1)
    if headings.is_one_of(first.value, headings.PAY) and headings.is_one_of(second.value, _KEY | {"result"}):
        return table.only([1, 0])
    if headings.is_one_of(first.value, headings.PAY) and headings.names_dice(second.value):
        return table.only([1, 0])
    pays_first = headings.is_one_of(first.value, headings.PRIZE) and not headings.is_one_of(
        second.value, headings.VALUE
    )
    if pays_first or (_heads_keys(second.value) and not _heads_keys(first.value) and _may_be_keys(table, second)):
        first.caution(name, "heads what was read as the outcomes of the roll. If it heads the results, put it second")
    return table


def _may_be_keys(table: Table, heading: Entry) -> bool:
    """Whether the second column may hold the keys. "Total" and "Dice" head results as often as they do keys."""
    is_sure = headings.names_dice(heading.value) or headings.is_one_of(heading.value, frozenset({"roll"}))
    is_unique = len(set(map(str, layout.values(table.column(1))))) == len(table.rows)
    return is_unique and (is_sure or headings.is_one_of(table.heading(0).value, headings.VALUE))


def _two_columns(block: Block, name: str, labels: Collection[str]) -> Block:
    """The rows of key and result, whichever way the table lies, less its headings, notes and total."""

    def read(value: Cell) -> int | None:
        return 1 if figures.pay(value) is not None or _key(value, labels) is not None else None

    def keys_in(line: list[Entry]) -> int:
        return sum(isinstance(_key(entry.value, labels), str) for entry in line)

    def headed(rows: Block) -> Table:
        # The results may be headed by one of the roll's labels, as in "Result", "Win".
        count = 0
        while (
            count < len(rows)
            and layout.is_heading(rows[count][0].value, read)
            and all(layout.is_heading(entry.value, figures.pay) for entry in rows[count][1:])
        ):
            count += 1
        return Table(rows[:count], rows[count:])

    titles, block = layout.split_titles(block, read)
    height, width = len(block), len(block[0]) if block else 0
    if (height, width) == (2, 2):
        is_headed = layout.is_heading(block[0][0].value, read) and headings.is_one_of(block[1][0].value, headings.PAY)
        on_side = is_headed or (keys_in(block[0]) == 2 and not keys_in(block[1][:1]))
    else:
        on_side = height == 2 and width > 2
    table = headed(layout.transposed(block) if on_side else block)
    if width != 2 and not on_side:
        table = layout.without_asides(table, 2)
        if table.width != 2:
            table = layout.without_asides(headed(layout.transposed(block)), 2)
        if table.width != 2:
            raise BadValue(f"{name} must have two columns, or two rows, but it has {height} by {width} filled cells")
    if not table.rows:
        raise BadValue(f"{name} has no row below its headings that the roll can give")
    layout.check_headings(titles + table.above, name, among_words=keys_in(table.column(0)) > 0, of_a_table=True)
    table = _keys_first(table, name)
    if _key(table.rows[-1][0].value, labels) is not None:
        return table.rows
    return table.rows[: len(layout.without_total(table.only([1]).rows, table.column(0), name, figures.pay))]


def _results_are_labels(results: list[Cell], labels: Collection[str]) -> bool:
    """Whether words are labels. "lose" is -1 among pays, but a label beside "win" or if the roll has it."""
    words = [cell for cell in results if isinstance(cell, str) and number_or_none(cell, comma="decimal") is None]
    if any(figures.is_words(word, figures.pay) or figures.label(word).casefold() in labels for word in words):
        return True
    return len(words) == len(results) and not any(map(headings.has_digit, words))


def pairs(block: Block, name: str, labels: Collection[str], *, label_results: bool) -> dict[Outcome, Outcome]:
    """The result for each key, which is a number or one of the `labels`. Without `label_results`, results are pays."""
    table: dict[Outcome, Outcome] = {}
    first_seen: dict[Outcome, Entry] = {}
    rows = _two_columns(block, name, labels)
    with_labels = label_results and _results_are_labels([right.value for _, right in rows], labels)
    has_numbers = with_labels and any(figures.face(right.value) is not None for _, right in rows)
    for left, right in rows:
        key = _key(left.value, labels)
        if key is None:
            left.refuse(name, "a number or a label that the roll can give")
        if with_labels and figures.is_words(right.value, figures.face):
            result: Outcome | None = figures.label(str(right.value))
            if has_numbers and headings.is_amount(right.value):
                right.caution(name, layout.READ_AS_LABEL)
        else:
            result = figures.pay(right.value)
        if result is None:
            right.refuse(name)
        if key in table and str(table[key]).casefold() != str(result).casefold():
            raise BadValue(
                f"{name} lists the outcome {shown(key)} twice: as {shown(table[key])} at "
                f"{first_seen[key].place}, and as {shown(result)} at {left.place}"
            )
        table.setdefault(key, result)
        first_seen.setdefault(key, left)
    return table


def lookup_table(given: Cell | Grid, name: str, labels: Collection[str]) -> dict[Outcome, Outcome]:
    """The result for each key: a number, or a label. A key that is a label is in lower case, as the `labels` are."""
    return pairs(layout.entries(given), name, labels, label_results=True)
