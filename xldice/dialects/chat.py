"""The base parser of Roll20, Foundry and Avrae: arithmetic, labels, attributes, comments and error positions."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import ClassVar, NamedTuple, NoReturn

from xldice import cautions, limits
from xldice.core import tree, written
from xldice.core.builtin import Builtin
from xldice.core.builtins import maths, pools
from xldice.core.check.checker import Checker, Scope
from xldice.core.numbers import plain
from xldice.core.tree import Node
from xldice.dialects import Deferred, arithmetic, prefixed
from xldice.dialects.throws import chained
from xldice.errors import BadValue, DiceError, quoted
from xldice.notation.scanner import Scanner, pattern

DIGITS = pattern("[0-9]+")
_NUMBER = pattern(r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+")
_SLOT = pattern(r"@([0-9]+)")
# A hyphen before a number or a die subtracts.
_ATTRIBUTE = pattern(r"@\{([^{}]+)\}|@([^\W\d](?:\w|\.(?=\w)|-(?=[^\W\d])(?!d[0-9]))*)")
_LABEL = pattern(r"\[(?!\[)[^\]]*\]")
_CALL = pattern(r"([a-z][a-z0-9]*) *+\(")
_SIGN = pattern("[-+]")
_STARTS_COMMENT = re.compile(r"""(?![dw][0-9%])[^\W\d]|[#"'\\]""", re.IGNORECASE)
_MEANT_AS_ROLL = re.compile(r"(?<![^\W\d])[0-9]*d[0-9]|[-+*/] *[0-9@]|^x *[0-9]|\[\[", re.IGNORECASE)
_BINDS_BEFORE = re.compile(r"(?:[-*/%] *|[a-z<>=!])$", re.IGNORECASE)
_BINDS_AFTER = re.compile(r" *[*/%]|[a-z]", re.IGNORECASE)
_LONGEST_NUMBER = 300


class Function(NamedTuple):
    """A function that a roll may call. `make` builds its node from those of its arguments."""

    make: Callable[..., Node]
    arguments: int | None = 1
    """None for any number of them."""


def calling(function: Builtin, arguments: int = 1) -> Function:
    """The `Function` that calls a built-in."""
    return Function(lambda *given: tree.Call(function, *given), arguments)


ROUNDINGS = {
    "abs": calling(maths.absolute),
    "ceil": calling(maths.ceil),
    "floor": calling(maths.floor),
    "round": calling(arithmetic.rounded),
}
"""The functions that Roll20 and Foundry share."""


def as_number(node: Node) -> Node:
    """The total of a node, wrapped so that no modifier outside it can reach its dice."""
    return tree.Call(pools.summed, node)


class ChatParser(Scanner, ABC):
    """A recursive-descent parser. Each tool sets the class variables, and defines `message` and `term`.

    A method that returns `Node | None` gives None if its part does not come next.
    """

    tool: ClassVar[str]
    command: ClassVar[re.Pattern[str]]
    """A chat command that rolls, such as `/r`."""
    product: ClassVar[re.Pattern[str]] = pattern(r"[*/%]")
    """The operators with the precedence of `*`."""
    remainder: ClassVar[Builtin]
    functions: ClassVar[Mapping[str, Function]] = {}
    attribute: ClassVar[re.Pattern[str]] = _ATTRIBUTE
    stray_modifier: ClassVar[re.Pattern[str]]
    """A word that was surely meant as a modifier, though a space stands before it."""

    def __init__(self, typed: str, start: int) -> None:
        super().__init__(typed)
        self.text, self.at = self.source, start
        self.skip("")
        self.depth = 0
        self.bound_names = Counter[str]()
        """Shared by every `Throw` of the roll, so that no two make the same name."""
        self.slots: list[written.Slot] = []
        self.names: dict[str, None] = {}
        """The attributes that a rule table may define, in order."""
        self.caution = ""
        self.has_loose_words = False
        """Whether words were passed over with no chat command to show that they are a comment."""

    @abstractmethod
    def message(self) -> Node:
        """Parses the whole message: its command, its roll and its comment."""

    @abstractmethod
    def term(self) -> Node:
        """Parses an operand: a number, dice with their modifiers, a group or a call."""

    @classmethod
    def template(cls, text: str, start: int) -> written.Template:
        """Parses the roll in `text[start:]`."""
        return cls(text, start)._template()

    def _template(self) -> written.Template:
        self.expect_roll()
        roll, caution = self.message(), self.caution
        self.expect_end(f"an operator or a modifier that {self.tool} knows")

        def cautioned(checker: Checker, scope: Scope) -> Node:
            cautions.caution(caution)
            return checker.typed(roll, scope)

        return written.Template(Deferred(cautioned) if caution else roll, tuple(self.slots), (), tuple(self.names))

    @classmethod
    def reads(cls, text: str) -> bool:
        """Whether a text is plainly this tool's. Any words would pass as a comment, so they need a chat command."""
        try:
            parser = cls(text, 0)
            parser._template()
        except DiceError:
            return False
        return not (parser.has_loose_words or parser.caution)

    def place(self, at: int) -> str:
        """An offset as a message gives it: its column, and its line if there are several."""
        if "\n" not in self.typed.strip():
            return f"column {at + 1}"
        lines = self.typed[:at].split("\n")
        return f"line {len(lines)}, column {len(lines[-1]) + 1}"

    def refuse(self, reason: str, at: int | None = None) -> NoReturn:
        raise BadValue(f"{self.place(self.at if at is None else at)}: {reason}")

    def deeper(self) -> None:
        """Adds one to the nesting depth, and refuses past the limit. The caller restores `depth`."""
        self.depth += 1
        if self.depth > limits.NESTING:
            self.refuse(f"the roll is nested more than {limits.NESTING} deep: use fewer brackets or modifiers")

    @property
    def is_adjacent(self) -> bool:
        """Whether no space stands before the cursor."""
        return self.text[self.at - 1 : self.at] != " "

    def take_adjacent(self, token: re.Pattern[str]) -> re.Match[str] | None:
        """As `take`, but only if no space stands before the token."""
        return self.take(token) if self.is_adjacent else None

    def skip_labels(self) -> None:
        """Moves past notes in square brackets, such as `[fire]`."""
        while self.take(_LABEL):
            pass

    def skip_comment(self, end: int, *, is_command: bool) -> None:
        """Moves to `end` if a comment comes next. One that looks like part of the roll is refused or cautioned."""
        comment = self.text[self.at : end].strip()
        if not _STARTS_COMMENT.match(comment) or (comment[0].isalpha() and self.text[self.at - 1] not in " ]"):
            return
        if prefixed(comment):
            self.refuse("a second roll starts here, and a cell holds one: give each a cell")
        if stray := self.stray_modifier.match(comment):
            self.refuse(f"{self.tool} takes no space before a modifier: join {quoted(stray[0])} to its dice")
        if comment[0] not in "#\\" and _MEANT_AS_ROLL.search(comment):
            self.caution = (
                f"{self.place(self.at)}: {quoted(comment)} is only a comment, and adds nothing to the roll: "
                "put words inside a roll in [square brackets]"
            )
        self.has_loose_words, self.at = not is_command, end

    def expression(self) -> Node:
        """Parses a sum of products."""
        depth = self.depth
        self.deeper()
        operands, operators = [self._product()], list[str]()
        while found := self.take(_SIGN):
            operators.append(found[0][0])
            operands.append(self._product())
        self.depth = depth
        return chained(operands, operators)

    def _product(self) -> Node:
        depth = self.depth
        operands, operators = [self.signed()], list[str]()
        while found := self.take(self.product):
            if (symbol := found[0].rstrip()) == "%":
                self.deeper()
                operands, operators = [tree.Call(self.remainder, chained(operands, operators), self.signed())], []
            else:
                operators.append(symbol)
                operands.append(self.signed())
        self.depth = depth
        return chained(operands, operators)

    def signed(self) -> Node:
        """Parses a factor, with any signs and labels before it."""
        signs = ""
        self.skip_labels()
        while found := self.take(_SIGN):
            signs += found[0]
            self.skip_labels()
        depth, node = self.depth, self.factor(signs)
        self.depth = depth
        return tree.Call(maths.negate, node) if signs.count("-") % 2 else node

    def factor(self, signs: str) -> Node:
        """Parses a term and its labels. `signs` are those just before it, which the caller applies."""
        node = self.term()
        self.skip_labels()
        return node

    def number(self, token: re.Pattern[str] = _NUMBER) -> Node | None:
        if not (found := self.take(token)):
            return None
        if len(digits := found[0].rstrip()) > _LONGEST_NUMBER:
            self.refuse(f"no cell can hold a number of more than {_LONGEST_NUMBER} digits", found.start())
        return tree.Constant(plain(Fraction(digits)))

    def bracketed(self, opening: str = "(", closing: str = ")") -> Node | None:
        start = self.at
        if not self.skip(opening):
            return None
        inner = self.expression()
        self.expect(closing, f"to close the bracket at {self.place(start)}")
        return inner

    def listed(self, closing: str, start: int) -> list[Node]:
        """Parses expressions parted by commas, through `closing`. `start` is where the bracket was opened."""
        members = [self.expression()]
        while self.skip(","):
            members.append(self.expression())
        self.expect(closing, f"to close the bracket at {self.place(start)}")
        return members

    def call(self) -> Node | None:
        """Parses a call of one of `functions`. Dice such as `d6kh(2)` are no call."""
        found = self.peek(_CALL)
        if not found or re.match(r"d(?:$|[0-9]|[fc](?:$|[kdrc]))", name := found[1].lower()):
            return None
        if name not in self.functions:
            self.refuse(f"there is no function {quoted(name)} here. These exist: {', '.join(sorted(self.functions))}")
        self.at = found.end()
        arguments, (make, wanted) = self.listed(")", found.start()), self.functions[name]
        if wanted not in (None, len(arguments)):
            self.refuse(f"{name} takes {wanted} in its brackets, not {len(arguments)}", found.start())
        return make(*arguments)

    def value(self) -> Node | None:
        """Parses `@1`, or an attribute from a rule table."""
        if found := self.take(_SLOT):
            slot = written.Slot(self.slot_number(found))
            self.slots.append(written.Slot(slot.number).at(self.span(found.start())))
            return Deferred(lambda checker, scope: checker.value(slot, scope))
        found = self.take(self.attribute)
        return found and self._attribute(found)

    def _attribute(self, found: re.Match[str]) -> Node:
        typed, at = found[0].strip(), found.start()
        full = "_".join(re.split(r"[-.| ]+", found[found.lastindex or 1].strip().casefold()))
        spellings = dict.fromkeys([full, full.removeprefix("selected_")])
        self.names |= spellings
        before, after = self.text[max(at - 20, 0) : at], self.text[at + len(typed) :]
        # The tool pastes in the text, so an operator or a modifier beside it would take only one part of a sum.
        splits_sum = _BINDS_BEFORE.search(before) or _BINDS_AFTER.match(after)

        def looked_up(checker: Checker, scope: Scope) -> Node:
            name = next((each for each in spellings if each in scope or checker.inputs.rule(each)), full)
            if name in scope:
                return checker.value(tree.Name(name), scope)
            if not (rule := checker.inputs.rule(name)):
                mend = checker.inputs.hint(name) or "give a range with that name and its value after the roll"
                self.refuse(f"no rule table gives {typed} a value: {mend}", at)
            if splits_sum and _is_unbracketed_sum(rule.roll.root):
                self.refuse(
                    f"{typed} holds a sum, and {self.tool} would paste in its text, so that only one part of it "
                    f"joins what stands beside it: write ({typed}) for the whole",
                    at,
                )
            return checker.value(written.Reference(name, None), scope)

        return Deferred(looked_up)


def _is_unbracketed_sum(root: Node) -> bool:
    is_bracketed = root.span is not None and root.span.source[: root.span.start].rstrip().endswith("(")
    return isinstance(root, tree.Arithmetic) and root.is_sum and not is_bracketed
