"""Risk: who wins for every size of army, and how one battle ends."""

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.chart_data import ChartData
from xldice.books.demos.charts import Axis
from xldice.books.demos.curves import Curve, curve_notes
from xldice.books.demos.page import Page
from xldice.books.demos.style import DECIMAL, HEADLINE_CHANCE, figure
from xldice.books.demos.tables import DISTRIBUTION, Table, growing_table

_ARMIES = [*range(1, 11), 15, 20]
_MOST_ARMIES = 300
_HOUSE_RULES = {"Attack_dice": "Attack dice", "Defence_dice": "Defence dice", "Battle_faces": "Faces"}
_RULES = ",".join(_HOUSE_RULES)
_STAYS_BEHIND = "Every army counted here fights, so leave out the one that must stay behind. Ties go to the defender."


def grid(book: Workbook) -> None:
    subtitle = "The chance that the attacker wins a battle that is fought to the end. Change the yellow cells."
    page = Page(book, "Risk", "Risk: should I attack?", subtitle, [11, *[8.5] * len(_ARMIES), 2, 22, 7])
    page.text("C5:N5", "Defenders", style.ROW_HEADER)
    page.text("B6", "Attackers", style.HEADER)
    page.whole_input("C6:N6", _ARMIES, 1, _MOST_ARMIES)
    page.whole_input("B7:B18", _ARMIES, 1, _MOST_ARMIES)
    lacks_rule = page.required("P10", _HOUSE_RULES)
    for cell in page.cells("C7:N18"):
        attackers, defenders = f"$B{cell.row}", f"{cell.column_letter}$6"
        # A battle's outcome is above 0 when attackers are left.
        wins = f"DICE_BEATS(DICE_BATTLE({attackers},{defenders},{_RULES}),0)"
        page.formula(cell.coordinate, f'=IF(OR({lacks_rule},{attackers}="",{defenders}=""),"",{wins})')
        page.height(cell.row, 21)
    page.heat("C7:N18")
    page.text("B19", _STAYS_BEHIND, style.NOTE)
    page.headers("P6:Q6", ["House rules", None])
    page.texts("P7:P9", list(_HOUSE_RULES.values()))
    page.whole_input("Q7", [3], 1, 5, "Attack_dice")
    page.whole_input("Q8", [2], 1, 5, "Defence_dice")
    page.whole_input("Q9", [6], 2, 20, "Battle_faces")


def battle(book: Workbook) -> Table:
    page = Page(book, "Battle", "Risk: one battle", _STAYS_BEHIND, [15, *[14.6] * 5, 2, *[12] * 4])
    page.headers("B6:C6", ["The armies", None])
    page.texts("B7:B10", ["Attackers", "Defenders", "Mean result", "Attacker wins"])
    page.whole_input("C7", [10], 1, _MOST_ARMIES, "Attackers")
    page.whole_input("C8", [8], 1, _MOST_ARMIES, "Defenders")
    call = f"DICE_BATTLE(Attackers,Defenders,{_RULES})"
    lacks_input = page.required("B11", {"Attackers": "Attackers", "Defenders": "Defenders"} | _HOUSE_RULES)
    page.formula("C9", f'=IF({lacks_input},"",DICE_MEAN({call}))', figure(DECIMAL))
    page.formula("C10", f'=IF({lacks_input},"",DICE_BEATS({call},0))', figure(HEADLINE_CHANCE))
    page.answer("E:G", 6, "=C10", HEADLINE_CHANCE, '="the chance that "&Attackers&" attackers beat "&Defenders')
    for chance in ("C10", "E6"):
        page.plain_ends(chance)
    page.text("E10", "The house rules are on the Risk sheet.", style.NOTE)
    return growing_table(page, 9, 5, call, [("Result", style.GENERAL), *DISTRIBUTION[1:]], unused=lacks_input)


def chart(table: Table, data: ChartData) -> None:
    curve = Curve(data, table)
    line = curve.exactly("Chance", style.BLUE)
    x = Axis("Result: attackers left, or minus the defenders left")
    charts.lines(table.page, "B12:G26", "How the battle ends", x, charts.SMALL_CHANCES, [line])
    curve_notes(table.page, "B27", [curve])
