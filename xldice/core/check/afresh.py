"""A caution for a rule or a value that is rolled afresh in two conditions, where one roll may have been meant.

It reads the trees as written, since a checked tree no longer shows where a rule was mentioned.
"""

from xldice import cautions
from xldice.core import written
from xldice.core.builtins import maths
from xldice.core.check.checker import Checker
from xldice.core.check.definitions import Definition
from xldice.core.slips.conditions import conditions
from xldice.core.tree import Node
from xldice.errors import quoted


def caution_afresh(checker: Checker, root: Node) -> None:
    """Cautions each rule or value that rolls, and that two or more conditions of the written tree mention."""
    if not (checker.rules or checker.slot_rolls):
        return
    rules = {rule.name: rule for rule in checker.rules.values() if isinstance(rule, Definition)}
    fresh = {name for name, rule in rules.items() if rule.typed and rule.typed.random}
    fresh |= {name for name, typed in checker.slot_rolls.items() if typed and typed.random}
    if not fresh:
        return
    places: dict[str, set[tuple[str, int]]] = {}
    seen = set()

    def visit(node: Node, text: str, condition: tuple[str, int] | None) -> None:
        """A condition is known by the rule that it is written in, and by its node. Equal texts share their nodes."""
        name = f"@{node.number}" if isinstance(node, written.Slot) else ""
        name = node.name if isinstance(node, written.Reference) else name
        if condition and name in fresh:
            places.setdefault(name, set()).add(condition)
        if name in rules and (name, condition) not in seen:
            seen.add((name, condition))
            visit(rules[name].value, name, condition)
        condition = (text, id(node)) if node.kind in maths.COMPARATORS else condition
        tested = set(map(id, conditions(node)))
        for child in node.children:
            visit(child, text, (text, id(child)) if id(child) in tested else condition)

    visit(root, "", None)
    told = []
    for name, found in places.items():
        # What a rule mentions is in all the conditions that the rule is in, and needs no caution of its own.
        if len(found) > 1 and found not in told:
            told.append(found)
            mend = f'start with "let x={name};" and test x'
            mend += f", or name its row {quoted(f'let {name}')} if the whole roll shares it" * (name in rules)
            subject = f"the rule {quoted(name)}" if name in rules else name
            cautions.caution(f"{subject} is rolled afresh in each of {len(found)} conditions: for one roll, {mend}")
