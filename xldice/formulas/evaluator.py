"""Computing one formula from its syntax tree.

An error value is an ordinary result, which IFERROR can catch. `CannotCompute` is an exception, which nothing in a
formula can catch. `array` says throughout whether a part stands where a spreadsheet computes arrays: elsewhere, a
range where one value belongs means its cell in line with the formula.
"""

import difflib
from collections.abc import Callable
from functools import partial

from xldice import limits
from xldice.catalogue import FUNCTIONS
from xldice.errors import BadValue, DiceError
from xldice.formulas import operators, references, syntax
from xldice.formulas.addresses import LAST_ROW, around
from xldice.formulas.book import CannotCompute, Form, Formula, Region, Rows, Value
from xldice.formulas.branching import BRANCHING, Argument, Chooser
from xldice.formulas.calls import Caller
from xldice.formulas.context import Context, NeedsWholeRanges, Workspace
from xldice.formulas.functions import BUILTINS
from xldice.formulas.functions.registry import SCALAR_KINDS, Builtin
from xldice.formulas.operands import Array, Operand, Reference, as_array, broadcast, same
from xldice.formulas.syntax import Tree

_MARGINS = (1, 200)


def result_of(formula: Formula, workspace: Workspace, caller: Caller, reads: list[Region]) -> Rows:
    """A formula's whole result. Adds the cells that it reads to `reads`, and raises `CannotCompute`.

    Whole columns have a million cells, nearly all blank. They are cut a little past the last cell in use, and then
    further down. Only if the two results differ, as a count of blanks would, are they read in full.
    """
    if formula.form is Form.DATA_TABLE:
        raise CannotCompute("the engine lacks what-if data tables")

    def attempt(context: Context) -> Rows:
        caller.begin(formula)
        return _Evaluator(context, caller).result()

    try:
        rows = attempt(context := Context(workspace, formula, reads, _MARGINS[0]))
        if not context.has_cut or same(rows, attempt(Context(workspace, formula, reads, _MARGINS[1]))):
            return rows
    except NeedsWholeRanges:
        pass
    return attempt(Context(workspace, formula, reads, LAST_ROW))


class _Evaluator:
    def __init__(self, context: Context, caller: Caller) -> None:
        self.context, self.caller, self.formula = context, caller, context.formula
        self.variables: dict[str, Operand] = {}
        self.open_names: list[str] = []
        self.terms = 0

    def result(self) -> Rows:
        tree, array = syntax.parse(self.formula.text), self.formula.form is not Form.ORDINARY
        self.root = None if syntax.is_bracketed(self.formula.text) else tree
        operand = self._operand(tree, array)
        if self.formula.form is Form.QUESTION and isinstance(operand, Reference):
            # A chart of a whole column has no use for a million blank points.
            return self.context.used_part(operand).rows
        return as_array(self.context.load(operand if array else self.context.intersected(operand))).rows

    def _value(self, node: Tree, array: bool) -> Value | Array:
        operand = self._operand(node, array)
        return self.context.load(operand if array else self.context.intersected(operand))

    def _operand(self, node: Tree, array: bool) -> Operand:
        self.terms += 1
        if self.terms > limits.FORMULA_TERMS:
            raise CannotCompute(syntax.TOO_LONG)
        match node["node_type"]:
            case "Reference":
                return self._reference(node["reference"])
            case "Literal":
                return syntax.value_of(node)
            case "BinaryOp":
                return self._binary(node, array)
            case "Function":
                return self._function(syntax.function_name(node["name"]), node["args"], array)
            case "UnaryOp":
                return self._unary(node["operator"], node["operand"], array)
            case "Array":
                if len(set(map(len, node["rows"]))) > 1:
                    raise CannotCompute("the rows of an array constant in it differ in length")
                return Array.of_rows([[self._first(item) for item in row] for row in node["rows"]])
            case "Omitted":
                return None
        raise CannotCompute("the engine has no function LAMBDA")

    def _first(self, node: Tree) -> Value:
        return as_array(self._value(node, True)).cells[0]

    def _reference(self, text: str) -> Operand:
        if self.variables and _variable(text) in self.variables:
            return self.variables[_variable(text)]
        try:
            target = references.resolve(self.context.workspace.book, text, self.formula.sheet, self.formula.area.corner)
        except DiceError as error:
            return error
        if isinstance(target, references.Name):
            return self._named(target.formula)
        if len(target) == 1:
            return Reference(*target[0])
        if not target:
            return DiceError(f"{text} names no sheet", "#REF!")
        return Array([cell for region in target for cell in self.context.array(Reference(*region)).cells])

    def _named(self, text: str) -> Operand:
        if text in self.open_names:
            raise CannotCompute("it uses a name that is defined in a circle")
        row, column = self.formula.area.corner
        self.open_names.append(text)
        variables, self.variables = self.variables, {}
        # A file stores a name's relative references as seen from A1.
        operand = self._operand(syntax.parse(syntax.filled(text, row - 1, column - 1)), True)
        self.variables = variables
        self.open_names.pop()
        return operand

    def _unary(self, operator: str, node: Tree, array: bool) -> Operand:
        if operator == "@":
            operand = self.context.intersected(self._operand(node, True))
            return operand.cells[0] if isinstance(operand, Array) else operand
        if operator == "#":
            return self._spill(self._operand(node, True))
        return broadcast(operators.UNARY[operator], [self._value(node, array)])

    def _spill(self, first: Operand) -> Operand:
        if not isinstance(first, Reference):
            return first if isinstance(first, DiceError) else DiceError("# must follow a cell", "#REF!")
        self.context.note_read(first)
        if area := self.context.workspace.layout.array_at(first.sheet, first.area.corner):
            return Reference(first.sheet, area)
        return DiceError(f"nothing spills from {first.area}", "#REF!")

    def _binary(self, node: Tree, array: bool) -> Operand:
        if node["operator"] == ":":
            return _span(self._operand(node["left"], array), self._operand(node["right"], array))
        if node["operator"] not in operators.BINARY:
            raise CannotCompute("the engine lacks unions and intersections of ranges")
        # A loop down the left side, since a long sum is nested deeper than Python's stack allows.
        steps = []
        while node["node_type"] == "BinaryOp" and node["operator"] in operators.BINARY:
            steps.append(node)
            node = node["left"]
        result = self._value(node, array)
        for step in reversed(steps):
            table = operators.AS_LAST_STEP if step is self.root else operators.BINARY
            result = broadcast(table[step["operator"]], [result, self._value(step["right"], array)])
        return result

    def _function(self, name: str, nodes: list[Tree], array: bool) -> Operand:
        if name in FUNCTIONS:
            return self._ours(name, nodes, array)
        if name in BUILTINS:
            function = BUILTINS[name]
            _check_count(name, len(nodes), range(function.least, function.most + 1))
            return self._builtin(function, nodes, array)
        if name in BRANCHING:
            chooser, counts = BRANCHING[name]
            _check_count(name, len(nodes), counts)
            return self._branch(chooser, nodes, array)
        if name in ("SINGLE", "ANCHORARRAY") and len(nodes) == 1:
            return self._unary("@" if name == "SINGLE" else "#", nodes[0], array)
        if name == "LET":
            return self._let(nodes)
        close = difflib.get_close_matches(name, FUNCTIONS, 1, 0.8)
        raise CannotCompute(f"the engine has no function {name}" + "".join(f" (is it {each}?)" for each in close))

    def _builtin(self, function: Builtin, nodes: list[Tree], array: bool) -> Operand:
        arguments: list[object] = []
        scalars = {}
        for position, (letter, node) in enumerate(zip(function.kinds(len(nodes)), nodes, strict=True)):
            kind = letter.lower()
            if letter != kind and node["node_type"] == "Omitted":
                arguments.append(function.defaults[position])
            elif kind in SCALAR_KINDS:
                arguments.append(self._value(node, array))
                scalars[position] = kind
            elif isinstance(operand := self._operand(node, array or kind != "r"), Reference):
                arguments.append(operand if kind == "p" else self.context.array(operand))
            else:
                arguments.append(as_array(operand))
        self.context.in_array = array
        return function.call(self.context, arguments, scalars)

    def _branch(self, chooser: Chooser, nodes: list[Tree], array: bool) -> Operand:
        values: dict[int, Value | Array] = {}

        def value_at(position: int) -> Value | Array:
            if position not in values:
                value = self._value(nodes[position], array)
                values[position] = value.cells[0] if isinstance(value, Array) and len(value.cells) == 1 else value
            return values[position]

        def scalar_at(position: int) -> Value:
            if isinstance(value := value_at(position), Array):
                raise _ChoosesForEachCell
            return value

        try:
            choice = _choice(chooser, scalar_at, len(nodes))
        except _ChoosesForEachCell:
            return broadcast(partial(_chosen_cell, chooser), [value_at(at) for at in range(len(nodes))])
        if not isinstance(choice, Argument):
            return choice
        node = nodes[choice.position]
        return 0.0 if node["node_type"] == "Omitted" else self._operand(node, array)

    def _let(self, nodes: list[Tree]) -> Operand:
        if len(nodes) % 2 == 0 or any(name["node_type"] != "Reference" for name in nodes[:-1:2]):
            raise CannotCompute("LET needs pairs of a name and a value, and then a calculation")
        outer = dict(self.variables)
        for name, value in zip(nodes[:-1:2], nodes[1::2], strict=True):
            self.variables[_variable(name["reference"])] = self._operand(value, True)
        result = self._operand(nodes[-1], True)
        self.variables = outer
        return result

    def _ours(self, name: str, nodes: list[Tree], array: bool) -> Operand:
        operands = [self._operand(node, array) for node in nodes]
        arguments = [
            self.context.used_part(each) if isinstance(each, Reference) else as_array(each) for each in operands
        ]
        rows = self.caller.answer(self.formula, FUNCTIONS[name], arguments)
        return rows[0][0] if len(rows) == len(rows[0]) == 1 else Array.of_rows(rows)


class _ChoosesForEachCell(Exception):
    """What IF or its kin test is an array."""


def _choice(chooser: Chooser, value_at: Callable[[int], Value], count: int) -> Argument | Value:
    try:
        return chooser(value_at, count)
    except DiceError as error:
        return error.with_traceback(None)


def _chosen_cell(chooser: Chooser, *cells: Value) -> Value:
    choice = _choice(chooser, cells.__getitem__, len(cells))
    cell = cells[choice.position] if isinstance(choice, Argument) else choice
    return 0.0 if cell is None else cell


def _check_count(name: str, count: int, allowed: range) -> None:
    """No spreadsheet accepts such a formula, so it has no value for IFERROR to catch."""
    if count not in allowed:
        raise CannotCompute(f"{name} has too {'many' if count > allowed[-1] else 'few'} arguments")


def _span(first: Operand, last: Operand) -> Operand:
    if isinstance(first, Reference) and isinstance(last, Reference) and first.sheet is last.sheet:
        return Reference(first.sheet, around(first.area, last.area))
    errors = (each for each in (first, last) if isinstance(each, DiceError))
    return next(errors, BadValue("a range needs a cell of one sheet at each end"))


def _variable(reference: str) -> str:
    return reference.upper().removeprefix("_XLPM.")
