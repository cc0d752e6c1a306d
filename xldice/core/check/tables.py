"""`lookup` and `table`, which read their rows from cells."""

from xldice.core import tree, types, written
from xldice.core.builtins.symbols import Line
from xldice.core.check import basics, symbols
from xldice.core.check.checker import Checker, Scope, checks, switch
from xldice.core.tree import Node
from xldice.core.values import Outcome, Table
from xldice.core.written import Template


def _spelt(checker: Checker, outcome: Outcome) -> Outcome:
    return checker.spellings.label(outcome) if isinstance(outcome, str) else outcome


@checks(written.TableLookup)
def _lookup(checker: Checker, node: written.TableLookup, scope: Scope) -> Node:
    key = checker.value(node.key, scope)
    rows = checker.inputs.table(node.table, key.type, checker.spellings.all())
    key = symbols.as_text(checker, key)
    table = Table({key: _spelt(checker, result) for key, result in rows.items()})
    default = checker.value(node.default, scope) if node.default else None
    results = types.of_outcomes(result for _, result in table.rows)
    return checker.made(tree.Lookup(key, table, default), node, results.joined(default.type) if default else results)


@checks(written.PrintedLookup)
def _table(checker: Checker, node: written.PrintedLookup, scope: Scope) -> Node:
    """Checks `table`, and gives a lookup of the fixed results whose default chooses among the rolled ones."""
    keys = [checker.value(key, scope) for key in node.keys]
    printed = checker.inputs.printed(node.table, [key.type for key in keys])
    keys = [symbols.as_text(checker, key) for key in keys]
    line = checker.made(tree.Call(Line(printed.find, len(keys), len(printed.results)), *keys), node)
    name = checker.binder("line", line.type, line)
    fixed: dict[Outcome, Outcome] = {}
    rolls = []
    for place, (entry, cell) in enumerate(printed.results):
        if isinstance(entry, Template):
            with checker.within(cell):
                rolls.append((place, checker.total(basics.roll_in_cell(checker, entry, "a table"))))
        else:
            fixed[place] = _spelt(checker, entry)
    result = switch(name, rolls, node) if rolls else None
    if fixed:
        its_type = types.either([types.of_outcomes(fixed.values()), *([result.type] if result else [])])
        result = checker.made(tree.Lookup(name, Table(fixed), result), node, its_type)
    assert result
    return checker.bound(name, line, result, node)
