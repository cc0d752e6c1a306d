"""Symbol dice and cards, against plain counting: as stored, and after its inputs are changed in real Calc."""

import math
import re
from collections import Counter
from functools import cache
from itertools import combinations, product

import pytest
from openpyxl.utils import rows_from_range

from tests.workbooks import books

NAME = "symbols-and-cards"
# A letter for each success, advantage, failure and threat on a face.
SKILL = ["", "s", "s", "ss", "a", "a", "sa", "aa"]
EXPERT = ["", "s", "s", "ss", "ss", "a", "sa", "sa", "sa", "aa", "aa", "s"]
OBSTACLE = ["", "f", "ff", "t", "t", "t", "tt", "ft"]
HINDRANCE = ["", "", "f", "f", "t", "t"]
HANDFUL = [SKILL, SKILL, EXPERT, OBSTACLE, OBSTACLE, HINDRANCE]
MONSTER = ("1", "2", "3", "claw", "heart", "bolt")


def near(expected):
    return pytest.approx(expected, rel=1e-10, abs=1e-13)


def stored(place):
    sheet, _, at = place.rpartition("!")
    return [[books.stored(NAME)[sheet][cell].value for cell in row] for row in rows_from_range(at)]


def flat(read, place):
    return [value for row in read(place) for value in row]


def one(read, place):
    return flat(read, place)[0] or ""


def net_results(dice):
    """The chance of each pair of net successes and net advantages."""
    chances = {(0, 0): 1}
    for die in dice:
        before, chances = chances, Counter()
        for ((s, a), chance), face in product(before.items(), die):
            chances[s + face.count("s") - face.count("f"), a + face.count("a") - face.count("t")] += chance / len(die)
    return chances


def band(label):
    numbers = [int(number) for number in re.findall(r"-?\d+", label)]
    return range(-999 if "≤" in label else numbers[0], 999 if "≥" in label else numbers[-1] + 1)


def check_dice(read, dice, needed):
    chances = net_results(dice)
    assert one(read, "Symbol dice!B5") == near(sum(chance for (s, _), chance in chances.items() if s >= needed))
    assert one(read, "Symbol dice!B7").endswith(f" {len(dice)} dice")
    down, across = ([*map(band, flat(read, f"Symbol dice!{at}")), range(-999, 999)] for at in ("F9:F19", "G8:Q8"))
    expected = [
        sum(p for (s, a), p in chances.items() if s in row and a in column) for row in down for column in across
    ]
    assert flat(read, "Symbol dice!G9:R20") == near(expected)


def hand_chance(copies, size, drawn, is_wanted):
    """`copies` are those of the cards that matter, in a deck of `size`."""
    ways = sum(
        math.prod(map(math.comb, copies, held)) * math.comb(size - sum(copies), drawn - sum(held))
        for held in product(*(range(count + 1) for count in copies))
        if sum(held) <= drawn and is_wanted(*held)
    )
    return ways / math.comb(size, drawn)


def check_question(read, number, hand, copies, size, is_wanted):
    assert one(read, f"Cards!D{12 + number}") == near(hand_chance(copies, size, hand, is_wanted))
    table = read("Cards drawn!B6:H19")
    assert [row[1 + number] for row in table] == near([hand_chance(copies, size, int(n), is_wanted) for n, *_ in table])


def best_play(faces, dice, aim):
    """Gives the mean of holding some dice and throwing the rest, with so many throws left."""

    @cache
    def holding(held, throws):
        if len(held) < dice:
            return sum(holding(tuple(sorted((*held, face))), throws) for face in faces) / len(faces)
        if throws == 1:
            return aim(held)
        return max(holding(part, throws - 1) for size in range(dice + 1) for part in set(combinations(held, size)))

    return lambda held, throws: holding(tuple(sorted(held)), throws)


def points(hand):
    return sum(n + hand.count(str(n)) - 3 for n in (1, 2, 3) if hand.count(str(n)) >= 3)


def check_holds(read, faces, dice, throws, aim):
    mean = best_play(faces, dice, aim)
    assert [one(read, f"Best holds!{at}") for at in ("B5", "D5")] == near([mean((), throws), mean((), 1)])
    assert flat(read, "Best holds!K25:K29") == near([mean((), count) for count in range(1, 6)])
    rows = math.comb(dice + len(faces) - 1, dice) * (throws - 1)
    *table, after = read(f"Strategy!B8:D{8 + rows}")
    assert not any(after)
    for situation, choice, value in table:
        shown, left = re.fullmatch(r"the dice show (.*); (\d) throws? left", situation).groups()
        hand, left = shown.split(", "), int(left)
        assert set(hand) <= set(faces)
        held = re.fullmatch(r"hold (.*) and throw .*", choice)
        held = held[1].split(", ") if held else hand if choice.startswith("stop") else []
        assert [value, mean(held, left)] == near([mean(hand, left + 1)] * 2)
    return mean


def test_the_stored_dice():
    check_dice(stored, HANDFUL, 1)


def test_the_stored_cards():
    check_question(stored, 0, 7, [24, 14], 60, lambda lands, cheap: 2 <= lands <= 4 and cheap)
    check_question(stored, 1, 7, [24], 60, lambda lands: 2 <= lands <= 4)
    check_question(stored, 2, 7, [4, 4], 60, lambda locks, keys: locks and keys)
    check_question(stored, 3, 7, [24], 60, lambda lands: lands < 2)
    assert one(stored, "Cards!B5") == one(stored, "Cards!D12")


def test_the_stored_holds():
    mean = check_holds(stored, MONSTER, 6, 3, points)
    hand = flat(stored, "Best holds!H13:H18")
    holds = {part for size in range(6) for part in combinations(hand, size)}
    best, second, *_ = sorted(holds, key=lambda held: -mean(held, 2))
    assert best == ("3", "3")
    assert one(stored, "Best holds!F6") == "hold 3, 3 and throw the other 4"
    assert flat(stored, "Best holds!K8:K9") == near([mean(best, 2), mean(second, 2)])


def test_another_game_in_calc(running, tmp_path):
    sheets = {
        # A blank among numbers and a face of two symbols, which the strategy words in its own way.
        "Best holds": {"C11": "3", "F18": "-", "F17": "Claw, claw", "C16": "triple(p,3) + p.claw/2", "C12": "4"}
        | {"H13": "-", "H14": "Claw, claw", "H16": "", "H17": "", "H18": "", "H10": "1"},
        # A spare kind, a misspelt face, and more dice than the map has rows.
        "Faces": {"H7": "2 Success, threat", "H9": "succes"},
        "Symbol dice": {"C13": "", "C17": "1", "C26": "successes >= 2", "C15": "9", "C12": "14"},
        # A renamed card, a number for a name, copies with no name, a name with no copies, and a misspelt question.
        "Cards": {"F6": "Forest", "F9": "7", "G6": "17", "G12": "3", "F13": "Hero's axe", "C9": "10", "C13": ""}
        | {"C14": "count(hand, 7) > 0 and hand.key > 0", "C16": "hand.kye>0", "C21": "hand.forest"},
    }
    inputs = {f"{sheet}!{at}": text for sheet, cells in sheets.items() for at, text in cells.items()}
    books.edited(running, NAME, tmp_path, inputs)
    read = running.read

    check_dice(read, [SKILL] * 14 + [OBSTACLE] * 9 + [HINDRANCE, ["sst", ""]], 2)
    assert " to " in one(read, "Symbol dice!F10")
    assert one(read, "Symbol dice!B8").startswith("On Faces, but in no rule: succes.")

    check_question(read, 0, 10, [17, 14], 56, lambda lands, cheap: 2 <= lands <= 4 and cheap)
    check_question(read, 2, 10, [4, 4], 56, lambda sevens, keys: sevens and keys)
    assert [one(read, f"Cards!D{row}") for row in (13, 16)] == ["", "No answer"]
    assert re.match("Row 16: Refused.*kye", one(read, "Cards!I24"))

    def aim(hand):
        return 3 * (hand.count("3") == 3) + hand.count("claw") / 2 + hand.count("2 claw")

    mean = check_holds(read, ("1", "2", "3", "claw", "2 claw", "0"), 3, 4, aim)
    assert one(read, "Best holds!F6") == "hold 2 claw and throw the other 2"
    assert one(read, "Best holds!K8") == near(mean(["2 claw"], 1))


def test_pasted_inputs_give_the_answer_or_say_why_not(running):
    """Pasting gets past a cell's validation. Each step leaves its inputs for the next."""
    running.open(books.path(NAME))

    def paste(inputs, expected):
        for at, content in inputs.items():
            running.fill(at, [[content]])
        for at, start in expected.items():
            assert re.match(start, running.value(at)), at

    paste({"Symbol dice!C12": "'2", "Cards!G6": "' 24", "Cards!C9": "'7", "Best holds!C11": "'6"}, {})
    for at in ("Symbol dice!B5", "Cards!B5", "Cards!G30", "Best holds!B5"):
        assert running.value(at) == near(one(stored, at))

    paste({"Best holds!H13": "clew"}, {"Best holds!F6": "Your hand shows a face that the die does not have"})
    paste({"Best holds!C12": 1}, {"Best holds!F6": "With one throw", "Strategy!B5": "With one throw"})
    assert all(isinstance(value, str | float) for value in flat(running.read, "Strategy!B6:E20"))
    paste(
        {"Best holds!F19": "a", "Best holds!F20": "b", "Best holds!C11": 12},
        {"Best holds!B5": "No answer", "Best holds!B8": f"Too many dice: they make {math.comb(19, 12)} "},
    )
    assert set(flat(running.read, "Best holds!K25:L29")) == {running.value("Best holds!B4")} == {""}

    no_win = {"Symbol dice!B5": "No answer", "Symbol dice!F7": "No map"}
    paste({"Symbol dice!C12": 1.5}, no_win | {"Symbol dice!D12": "Type a whole number"})
    assert set(flat(running.read, "Symbol dice!G9:Q19")) == {""}
    paste({"Symbol dice!C17": 1, "Symbol dice!C12": 2}, no_win | {"Symbol dice!D17": "Type its faces"})
    paste({"Symbol dice!C23": "roll.hit", "Symbol dice!C17": ""}, no_win | {"Symbol dice!B8": "Refused.*hit"})
    paste({"Symbol dice!C10": ""}, {"Symbol dice!B8": "Pick a rule"})

    paste({"Cards!C13": "playabel"}, {"Cards!D13": "No answer", "Cards!B10": "A question has no answer"})
    assert set(flat(running.read, "Cards drawn!D6:D19")) == {-1}
    paste({"Cards!C9": 61}, {"Cards!B5": "No answer", "Cards!B10": "A hand of 61 is more than the 60 cards"})
    paste({"Cards!G7": "2d6", "Cards!C9": 7}, {"Cards!B5": "No answer", "Cards!B10": "The copies in row 7 must"})
