"""The attack sequence, as the rule table that drives every figure."""

from openpyxl import Workbook

from xldice.books.demos import style
from xldice.books.demos.page import Page, Rule

_RULES = [
    Rule(
        "shots", "how_many#(attacks + blast*(models//5))", "Each weapon rolls its own attacks. # means so many times."
    ),
    Rule("needs(n)", "min(6, max(2, n))", "To hit or wound, a natural 1 always fails and a natural 6 always works."),
    Rule(
        "throw(need, again)",
        "let r=d6; if((again='ones' and r=1) or (again='failed' and r<need), d6, r)",
        "One d6, rerolled at most once.",
    ),
    Rule("hit_on", "needs(skill - hit_modifier)", "What the die must show to hit."),
    Rule(
        "attack",
        "let r=throw(hit_on, reroll_hits); ifs(skill=0, hit, r<hit_on, (hits: 0), r=6, critical_hit, hit)",
        "One attack. A skill of auto is read as 0: it hits with no roll, so never with a 6.",
    ),
    Rule(
        "critical_hit",
        "if(auto_wound, (hits: 1) + wound, hit) + extra_hits#hit",
        "A 6 to hit may wound with no roll, and may add hits. Those still roll to wound.",
    ),
    Rule(
        "wound_chart",
        "ifs(strength>=2*toughness, 2, strength>toughness, 3, strength=toughness, 4, 2*strength>toughness, 5, 6)",
        "2+ at double the toughness, 3+ above it, 4+ level, 5+ below, 6+ at half or less.",
    ),
    Rule("wound_on", "needs(wound_chart - wound_modifier)", "What the die must show to wound."),
    Rule(
        "hit",
        "let r=throw(wound_on, reroll_wounds); "
        "(hits: 1) + ifs(r<wound_on, (wounding: 0), r=6 and skip_saves, (wounding: 1, unsaved: 1), wound)",
        "Count a hit, and roll to wound. A 6 may skip both kinds of save.",
    ),
    Rule(
        "save_on",
        "max(2, min(save + piercing, fixed_save))",
        "The better of the two saves, and a 1 always fails. No save is read as 7, and piercing of -1 as 1.",
    ),
    Rule("wound", "(wounding: 1, unsaved: d6<save_on)", "Count a wound, and roll the save."),
    Rule("volley", "shots#attack", "All the attacks, with their hits, wounds and failed saves added up."),
    Rule("shrug_on", "max(2, shrug)", "What the die must show to ignore a point of damage. None is read as 7."),
    Rule("harm", "damage#(d6<shrug_on)", "Roll the damage of one failed save, then a die for each point of it."),
    Rule(
        "take(lost, points)",
        "min(lost + points, (lost//wounds + 1)*wounds, models*wounds)",
        "The hurt model takes it. Damage past its last wound is lost, as is all after the last model.",
    ),
    Rule(
        "dealt",
        "times(volley.unsaved, lost=0, take(lost, harm))",
        "The wounds that the unit loses, one failed save at a time.",
    ),
    Rule("slain", "dealt//wounds", "Whole models. // divides and rounds down."),
]


def add(book: Workbook) -> None:
    subtitle = "Every figure comes from this table. Change a rule to suit your edition or your house rules."
    page = Page(book, "Rules", "The attack sequence", subtitle, [19, 84, 74])
    last = page.rule_table("B:D", 6, _RULES, "Rules", spare=4)
    page.cautions('"slain",Rules,Weapon_fields,Weapon_values,Target_fields,Target_values')
    page.formula("B5", "=Problem", style.WARNING)
    note = "A rule may use any column of Weapons or Targets by its heading: Fixed save is fixed_save. Yes is 1."
    page.text(f"B{last + 1}", note, style.NOTE)
