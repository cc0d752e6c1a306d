"""The wargame workbook against a plain count of the game's own rules, as stored and after typing in real Calc."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from icepool import Die, d3, d6

from tests.workbooks import books

NAME = "wargame-attacks"
FACES = range(1, 7)


class Weapon(NamedTuple):
    count: int
    attacks: object
    skill: int | None
    strength: int
    piercing: int
    damage: object
    to_hit: int = 0
    to_wound: int = 0
    reroll_hits: str = ""
    reroll_wounds: str = ""
    extra_hits: object = 0
    auto_wound: bool = False
    skip_saves: bool = False
    blast: bool = False
    ignore_cover: bool = False
    critical_hit: int = 6
    critical_wound: int = 6


class Target(NamedTuple):
    models: int
    toughness: int
    save: int | None
    wounds: int
    fixed_save: int | None = None
    shrug: int | None = None
    cut: int = 0
    cover: bool = False


WEAPONS = RIFLES, FLAME, CANNONS, ROCKETS, HUNTERS, BLADES = (
    Weapon(10, 2, 3, 4, 1, 1, reroll_hits="ones"),
    Weapon(5, d6, None, 4, 0, 1, ignore_cover=True),
    Weapon(4, 6, 4, 6, 1, 2, to_hit=1, extra_hits=1),
    Weapon(6, d6, 3, 7, 1, d3, blast=True),
    Weapon(4, 1, 3, 12, 3, d6 + 1, reroll_wounds="failed"),
    Weapon(5, 4, 3, 5, 2, 1, auto_wound=True, skip_saves=True, ignore_cover=True, critical_wound=5),
)
TARGETS = SWARM, MOB, SQUAD, GUARD, TANK = (
    Target(30, 3, 6, 1),
    Target(15, 5, 5, 2, shrug=6),
    Target(5, 4, 3, 2, cover=True),
    Target(5, 5, 2, 3, fixed_save=4, cut=1),
    Target(1, 11, 3, 13),
)


def chances(roll):
    """The chances of 0, 1, 2..."""
    die = Die([roll])
    return np.array([float(die.probability(n)) for n in range(die.max_outcome() + 1)])


def mean(table):
    return float(np.arange(len(table)) @ table)


def mixed(*parts):
    length = max(len(table) for _, table in parts)
    return sum(weight * np.pad(table, (0, length - len(table))) for weight, table in parts)


def repeated(times, table):
    total, parts = np.ones(1), []
    for weight in times:
        parts.append((weight, total))
        total = np.convolve(total, table)
    return mixed(*parts)


def coin(chance):
    return np.array([1 - chance, chance])


def criticals_and_others(need, modifier, reroll, critical):
    """The chances of a critical roll, and of any other success."""

    def works(face):
        return face >= critical or (face > 1 and face + np.sign(modifier) >= need)

    again = {"": [], "ones": [1], "failed": [face for face in FACES if not works(face)]}[reroll]
    kept = [second if first in again else first for first in FACES for second in FACES]
    return sum(face >= critical for face in kept) / 36, sum(face < critical and works(face) for face in kept) / 36


@cache
def fight(weapon, target, spills=False):
    """The mean of each step, and the chances of each number of models slain and of wounds lost."""
    ratio = weapon.strength / target.toughness
    need = 2 if ratio >= 2 else 3 if ratio > 1 else 4 if ratio == 1 else 6 if ratio <= 0.5 else 5
    great, other = criticals_and_others(need, weapon.to_wound, weapon.reroll_wounds, weapon.critical_wound)
    cover = target.cover and not weapon.ignore_cover and not (target.save in (2, 3) and weapon.piercing == 0)
    saves = [
        face > 1 and (face + cover - weapon.piercing >= (target.save or 7) or face >= (target.fixed_save or 9))
        for face in FACES
    ]
    fails = 1 - sum(saves) / 6
    to_hit = weapon.skill, weapon.to_hit, weapon.reroll_hits, weapon.critical_hit
    critical, plain = criticals_and_others(*to_hit) if weapon.skill else (0, 1)
    shots = repeated(chances(weapon.count), chances(weapon.attacks + weapon.blast * (target.models // 5)))

    def volley(from_a_hit, from_an_automatic_wound):
        first = coin(from_an_automatic_wound if weapon.auto_wound else from_a_hit)
        on_critical = np.convolve(first, repeated(chances(weapon.extra_hits), coin(from_a_hit)))
        return repeated(
            shots, mixed((1 - critical - plain, coin(0)), (plain, coin(from_a_hit)), (critical, on_critical))
        )

    unsaved = volley(other * fails + great * (1 if weapon.skip_saves else fails), fails)
    blow = chances(Die([weapon.damage]).map(lambda points: points and max(1, points - target.cut)))
    harm = repeated(blow, coin((target.shrug - 1) / 6 if target.shrug else 1))
    slain, lost = np.zeros(target.models + 1), np.zeros(target.models * target.wounds + 1)
    states = {(0, 0): 1.0}
    for weight in unsaved:
        after = defaultdict(float)
        for (dead, hurt), chance in states.items():
            slain[dead] += weight * chance
            lost[dead * target.wounds + hurt] += weight * chance
            for points, share in enumerate(harm):
                fallen, left = divmod(hurt + points, target.wounds)
                state = (dead + fallen, left) if spills or not fallen else (dead + 1, 0)
                after[state if state[0] < target.models else (target.models, 0)] += chance * share
        states = after
    rolled, struck, suffered = (mean(unsaved) * mean(each) for each in (chances(weapon.damage), blow, harm))
    steps = [mean(each) for each in (shots, volley(1, 1), volley(great + other, 1), unsaved)]
    losses = [rolled - struck, struck - suffered, suffered - mean(lost)]
    return [*steps, rolled, *losses, mean(lost), mean(slain)], slain, lost


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-9)


def check_attack(read, weapon, target, *, damage=False, spills=False):
    steps, slain, lost = fight(weapon, target, spills)
    assert not read("Attack!B8:B8")[0][0]
    assert read("Attack!B9:F9")[0][::4] == pytest.approx([mean(slain), slain[-1]], rel=1e-9, abs=0)
    assert [value for (value,) in read("Attack!D15:D24")] == close(steps)
    table, shown = lost if damage else slain, 0
    for label, exactly, at_least in read("Attack!F15:H30"):
        if label:
            first, last = (int(label.split("\N{EN DASH}")[end]) for end in (0, -1))
            assert [exactly, at_least] == close([table[first : last + 1].sum(), table[first:].sum()])
            shown += exactly
    assert shown >= 0.999
    every = {count: chance for count, chance in read("Every count!B7:C120") if chance}
    assert every == close({count: chance for count, chance in enumerate(table) if chance > 0})


def read_stored(place):
    sheet, at = place.split("!")
    return books.values(books.stored(NAME)[sheet], at)


def row(sheet, number, texts):
    """The name comes last, so that Calc computes the row only once."""
    cells = reversed(list(zip("BCDEFGHIJKLMNOPQRS", texts.split("|"), strict=False)))
    return {f"{sheet}!{letter}{number}": text for letter, text in cells}


def test_the_stored_attack():
    check_attack(read_stored, ROCKETS, MOB)
    assert [need for (need,) in read_stored("Attack!C16:C21")] == ["3+", "3+", "6+", None, None, "6+"]


def test_the_stored_matchups():
    expected = [close([mean(fight(weapon, target)[1]) for target in TARGETS]) for weapon in WEAPONS]
    assert read_stored("Matchups!C8:G13") == expected


def test_new_rows_as_people_type_them(running, tmp_path):
    stats = "Storm (mk 2)*|30| 2 |4+\N{NO-BREAK SPACE}|3|1|d3 + 1"
    inputs = row("Weapons", 20, stats + "|+2|\N{MINUS SIGN}1|failed|ones|D3|Yes|yes|no|no|5|4+")
    inputs |= row("Targets", 16, "Horde|20|4|-|3|5++|5+++|1|yes")
    picks = {"Matchups!B5": "Chance to wipe out", "Attack!C5": "Storm (mk 2)*", "Attack!C6": "Horde"}
    books.edited(running, NAME, tmp_path, picks | inputs)
    storm = Weapon(30, 2, 4, 3, 1, d3 + 1, 2, -1, "failed", "ones", d3, critical_hit=5, critical_wound=4)
    storm = storm._replace(auto_wound=True, skip_saves=True)
    horde = Target(20, 4, None, 3, fixed_save=5, shrug=5, cut=1, cover=True)
    check_attack(running.read, storm, horde)
    assert running.read("Matchups!C21:G21") == [close([fight(storm, target)[1][-1] for target in TARGETS])]
    assert running.read("Matchups!L8:L13") == [close([fight(weapon, horde)[1][-1]]) for weapon in WEAPONS]
    running.type("Attack!C7", "Damage dealt")
    check_attack(running.read, storm, horde, damage=True)
    assert running.state()["warnings"] == []


def test_a_changed_rule_one_large_model_and_a_harmless_weapon(running):
    running.open(books.path(NAME))
    running.fill("Matchups!B5", [[""]])
    assert [running.value(f"Matchups!{at}") for at in ("B6", "C8")] == ["Pick what to show from the list.", ""]
    running.type("Rules!C24", "min(lost + points, models*wounds)")
    running.type("Attack!C5", "Tank hunters")
    running.type("Matchups!B5", "Mean damage dealt")
    check_attack(running.read, HUNTERS, MOB, spills=True)
    assert running.read("Matchups!C12:G12") == [close([mean(fight(HUNTERS, each, True)[2]) for each in TARGETS])]
    running.type("Attack!C6", "Battle tank")
    check_attack(running.read, HUNTERS, TANK)
    assert running.value("Attack!F7").startswith("Against one model")
    running.type("Weapons!H11", "0")
    check_attack(running.read, HUNTERS._replace(damage=0), TANK)
    assert running.value("Attack!F7") == "This weapon cannot hurt this target."
    running.type("Rules!C20", "shots#atack")
    assert "atack" in running.value("Attack!B8")
    assert [running.value(at) for at in ("Attack!B9", "Attack!G15", "Matchups!C8")] == ["-", "", "refused"]


def test_a_bad_row_spoils_only_itself(running):
    running.open(books.path(NAME))
    for at, rows in {
        "Weapons!B7:K7": [[""] * 10],
        "Weapons!D8:H9": [["D66", "auto", 4, 0, "D6+"], [6, "", 6, -1, 2]],
        "Weapons!B13:H15": [
            ["Venom blades", 1, 1, "3+", 4, 0, 1],
            ["", 5, *[""] * 5],
            ["Halves", 1, "D6/2", "3+", 4, 0, 1],
        ],
        "Targets!E7:F9": [[33, 1], ["5+", 2], ["3+", ""]],
    }.items():
        running.fill(at, rows)
    check_attack(running.read, ROCKETS, MOB)
    assert [fault.split(" must")[0] for fault in running.value("Weapons!B21").split("   ")] == [
        "Flame guns: Damage",
        "Rotary cannons: Skill",
        "Venom blades: A row above has this name.",
        "A row with no name: Name it, or clear it.",
        "Halves: Attacks",
    ]
    assert running.value("Weapons!B4").startswith("Flame guns. Caution")
    bad, blades = "check its row", [mean(fight(BLADES, target)[1]) for target in TARGETS]
    assert running.read("Matchups!C8:G10") == [[""] * 5, [bad] * 5, [bad] * 5]
    assert running.read("Matchups!C13:G13") == [[bad, close(blades[1]), bad, *map(close, blades[3:])]]
    for pick, problem in {"Rotary cannons": "Weapon: Skill must", "Rifles": "Weapon: Pick one"}.items():
        running.type("Attack!C5", pick)
        assert all(running.value(at).startswith(problem) for at in ("Attack!B8", "Every count!B4"))
        assert [running.value(f"Attack!{at}") for at in ("B9", "F9", "D15", "G15")] == ["-", "-", "", ""]
    running.select("Weapons!B9")
    running.command("DeleteRows")
    running.type("Attack!C5", "Venom blades")
    assert running.read("Matchups!B10:D10") == [[""] * 3]
    check_attack(running.read, BLADES, MOB)


def test_a_moved_cell_belongs_to_its_new_row_and_an_inserted_row_is_reported(running):
    running.open(books.path(NAME))
    for at, command in (("P10", "Cut"), ("P8", "Paste"), ("B9", "InsertRowsBefore")):
        running.select(f"Weapons!{at}")
        running.command(command)
    check_attack(running.read, ROCKETS._replace(blast=False), MOB)
    assert running.value("Matchups!D9") == close(mean(fight(FLAME._replace(blast=True), MOB)[1]))
    running.fill("Weapons!B9", [["Late"]])
    running.fill("Attack!C5", [["Late"]])
    assert all("A row that you insert is not read" in running.value(at) for at in ("Weapons!B22", "Attack!B8"))
