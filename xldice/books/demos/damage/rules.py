"""The rule table, from which every figure comes."""

from openpyxl import Workbook

from xldice.books.demos import style
from xldice.books.demos.damage.layout import FAULTS_AT
from xldice.books.demos.page import Page, Rule

_RULES = [
    Rule("from(n)", "level >= n", "1 from level n on, and 0 before it."),
    Rule("proficiency", "2 + (level-1)//4", "+2, and one more at levels 5, 9, 13 and 17."),
    Rule("ability", "3 + from(4) + from(8)", "The main modifier: +3, raised at levels 4 and 8."),
    Rule("champion", "20 - from(3) - from(15)", "A fighter whose criticals start at 19, and then at 18."),
    Rule("sneak_attack", "(ceil(level/2))d6", "A rogue's d6 for every odd level."),
    Rule("rage", "2 + from(9) + from(16)", "What a raging barbarian adds to each hit."),
    Rule("brutal_critical", "(from(9) + from(13) + from(17))d12", "A barbarian's further axe dice on a critical."),
    Rule("normal", "d20", "An ordinary attack roll."),
    Rule("advantage", "2d20kh", "The higher of two dice. 3d20kh is the best of three."),
    Rule("disadvantage", "2d20kl", "The lower of two dice."),
    Rule("reckless", "if(from(2), advantage, normal)", "A barbarian's advantage, from level 2."),
    Rule(
        "swing",
        "let r=attack_roll; ifs(r=1, 'miss', r>=critical_on, 'critical', r+to_hit>=armour_class, 'hit', 'miss')",
        "A 1 always misses, and a critical always hits.",
    ),
    Rule(
        "dealt(result, fresh roll, fresh dice)",
        "if(result<>'miss', max(0, roll + if(result='critical', dice + critical_extra)))",
        "A critical rolls the dice again. No hit heals.",
    ),
    Rule(
        "opening",
        "repeat(t=(left: attacks, result: 'miss'), (left: t.left-1, result: swing), t.result<>'miss' or t.left=0)",
        "Attack until one hits or none is left.",
    ),
    Rule(
        "first_hit(result)",
        "dealt(result, damage + once_a_turn, damage_dice + once_dice)",
        "That hit takes the once-a-turn damage.",
    ),
    Rule("later_attack", "dealt(swing, damage, damage_dice)", "An attack after it has only its own."),
    Rule(
        "last_attack(unused)",
        "if(has_bonus, dealt(swing, bonus_attack + if(unused, once_a_turn), bonus_dice + if(unused, once_dice)))",
        "The bonus attack takes it if all the others missed.",
    ),
    Rule(
        "turn",
        "let t=opening; first_hit(t.result) + (t.left)#later_attack + last_attack(t.result='miss')",
        "The damage of one round.",
    ),
    Rule("rounds", "steps(left=hit_points, max(0, left-turn), left=0)", "How many rounds it takes to kill the target."),
    Rule("killed_within(n)", "n#min(turn, hit_points) >= hit_points", "The damage of n rounds is enough."),
]
_NOTES = [
    "Add your own in the spare rows, and use their names in any build. A critical doubles all of a rule that has dice,"
    " so add any flat part in the build.",
    "A rule can use level, armour_class, hit_points and a build's columns, such as to_hit. damage_dice, bonus_dice and"
    " once_dice are the dice alone: the 2d6 of 2d6+3.",
]


def add_sheet(book: Workbook) -> None:
    subtitle = "Every figure comes from this table. Change a rule, and all the builds follow."
    page = Page(book, "Rules", "The rules", subtitle, [33, 80, 54])
    page.sheet.page_setup.fitToHeight = 1
    last = page.rule_table("B:D", 5, _RULES, "Rules", spare=5)
    for row, note in enumerate(_NOTES, last + 1):
        page.text(f"B{row}", note, style.NOTE)
    first_fault = f"LEFT(Builds!{FAULTS_AT},FIND(CHAR(10),Builds!{FAULTS_AT}&CHAR(10))-1)"
    page.formula("B4", f'=IF(Builds!{FAULTS_AT}="",Builds!B4&"",{first_fault})', style.CAUTION)
    page.height(4, 14)
