"""The attack sequence, as the rule table that drives every figure."""

from openpyxl import Workbook

from xldice.books.demos import style
from xldice.books.demos.page import Page, Rule

_RULES = [
    Rule(
        "shots", "how_many#(attacks + blast*(models//5))", "Each weapon rolls its own attacks. # means so many times."
    ),
    Rule("capped(modifier)", "max(-1, min(1, modifier))", "A roll to hit or wound is never changed by more than 1."),
    Rule(
        "needs(n, modifier, critical)",
        "max(2, min(n - capped(modifier), critical))",
        "What the die must show. A 1 always fails, and a critical roll always works.",
    ),
    Rule(
        "throw(need, again)",
        "let r=d6; if((again='ones' and r=1) or (again='failed' and r<need), d6, r)",
        "One d6, rerolled at most once.",
    ),
    Rule("hit_on", "needs(skill, hit_modifier, critical_hit)", "What the die must show to hit."),
    Rule(
        "attack",
        "let r=throw(hit_on, reroll_hits); ifs(skill=0, hit, r<hit_on, (hits: 0), r>=critical_hit, great_hit, hit)",
        "One attack. A skill of auto is read as 0: it hits with no roll, so it is never critical.",
    ),
    Rule(
        "great_hit",
        "if(auto_wound, (hits: 1) + wound, hit) + extra_hits#hit",
        "A critical hit may wound with no roll, and may add hits. Those still roll to wound.",
    ),
    Rule(
        "wound_chart",
        "ifs(strength>=2*toughness, 2, strength>toughness, 3, strength=toughness, 4, 2*strength>toughness, 5, 6)",
        "2+ at double the toughness, 3+ above it, 4+ level, 5+ below, 6+ at half or less.",
    ),
    Rule("wound_on", "needs(wound_chart, wound_modifier, critical_wound)", "What the die must show to wound."),
    Rule(
        "hit",
        "let r=throw(wound_on, reroll_wounds); (hits: 1) + "
        "ifs(r<wound_on, (wounding: 0), r>=critical_wound and skip_saves, (wounding: 1, unsaved: 1), wound)",
        "Count a hit, and roll to wound. A critical wound may skip both kinds of save.",
    ),
    Rule(
        "sheltered",
        "cover and not ignore_cover and (save>3 or piercing>0)",
        "Cover betters a save by 1, but not one of 3+ or 2+ against a weapon with no piercing.",
    ),
    Rule(
        "save_on",
        "max(2, min(save + piercing - sheltered, fixed_save))",
        "The better of the two saves, and a 1 always fails. No save is read as 7, and piercing of -1 as 1.",
    ),
    Rule("wound", "(wounding: 1, unsaved: d6<save_on)", "Count a wound, and roll the save."),
    Rule("volley", "shots#attack", "All the attacks, with their hits, wounds and failed saves added up."),
    Rule("shrug_on", "max(2, shrug)", "What the die must show to ignore a point of damage. None is read as 7."),
    Rule(
        "blow",
        "let n=damage; max(n - damage_cut, min(n, 1))",
        "The damage of one failed save. A cut never takes it below 1.",
    ),
    Rule("harm", "blow#(d6<shrug_on)", "What is left of it after a die for each point."),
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
    page = Page(book, "Rules", "The attack sequence", subtitle, [25, 76, 68])
    last = page.rule_table("B:D", 6, _RULES, "Rules", spare=4)
    page.cautions('"slain",Rules,Weapon_fields,Weapon_values,Target_fields,Target_values')
    page.formula("B5", "=Problem", style.WARNING)
    note = "A rule may use any column of Weapons or Targets by its heading: Fixed save is fixed_save. Yes is 1."
    page.text(f"B{last + 1}", note, style.NOTE)
