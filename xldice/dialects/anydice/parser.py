"""From the text of an AnyDice program to its statements."""

import re
from typing import NoReturn

from xldice import limits
from xldice.dialects.anydice import syntax
from xldice.dialects.anydice.syntax import Block, Expression, Program, Statement
from xldice.errors import Impossible, TooBig, quoted
from xldice.notation.scanner import LOOK_ALIKES, NO_SUCH_SLOT

# Quotation marks stay as they are, since a name in straight ones may hold curly ones.
_PLAIN = {code: plain for code, plain in LOOK_ALIKES.items() if chr(code) not in "“”„\n"}
_TOKEN = re.compile(
    r"""(?:\s++|\\[^\\]*+\\)*+(?:
        (?P<number>[0-9]+) | (?P<variable>[A-Z_]+) | (?P<word>[a-z]+)
      | (?P<text>"[^"\n]*" | ["“”„][^"“”]*["“”]) | (?P<pair>[<>!]\s*= | \.\s*\. | [≤≥≠]) | (?P<sign>.) | (?P<end>$)
    )""",
    re.VERBOSE,
)
_PAIRS = {"≤": "<=", "≥": ">=", "≠": "!="}
_CELL = re.compile(r"@(?:([1-8])(?![0-9])|\{([\w ]+)\}|([^\W\d]\w*))")
_MENTION = re.compile(r"\[([A-Z_]+)\]")
# The binary operators, from the loosest to the tightest.
_LEVELS = (("&", "|"), syntax.COMPARISONS, ("+", "-"), ("*", "/"), ("^",), ("@",), ("d",))
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS, 1) for symbol in symbols}
_STATEMENTS = ("output", "function", "loop", "if", "set", "result")
_UNCLOSED = {"\\": "this comment has no \\ to end it"} | dict.fromkeys('"“”„', "this text has no quote to end it")
_HINTS = {
    ".": "AnyDice has whole numbers only, and writes a range as {1..6}",
    "%": "AnyDice has no %: write d100, or A - A / B * B for a remainder",
    "=": "AnyDice sets a variable with a colon, as in X: 3, and compares with one =",
    "legacy": "xldice does not read AnyDice's legacy notation, so write the roll as AnyDice does today",
}


def parse(text: str, start: int = 0) -> Program:
    """The program in `text[start:]`. An expression by itself is a program that outputs it."""
    if len(text) > limits.PROGRAM_LENGTH:
        raise TooBig(f"the program has {len(text):,} characters, and the limit is {limits.PROGRAM_LENGTH:,}")
    return Program(text, _Parser(text, start).program())


class _Parser:
    """A recursive-descent parser with one token of lookahead.

    `token` is the text of that token, `kind` is its group in `_TOKEN`, and `at` and `end` are its offsets.
    """

    def __init__(self, text: str, start: int) -> None:
        self.text, self.plain = text, text if text.isascii() else text.translate(_PLAIN)
        self.token, self.end, self.depth, self.in_function = "", start, 0, False
        self.advance()

    def advance(self) -> str:
        """Moves to the next token, and returns the one that it leaves."""
        left, found = self.token, _TOKEN.match(self.plain, self.end)
        assert found and found.lastgroup
        self.kind = kind = found.lastgroup
        self.token, (self.at, self.end) = found[kind], found.span(kind)
        if kind == "pair":
            self.token = _PAIRS.get(self.token) or self.token[0] + self.token[-1]
        return left

    def refuse(self, reason: str | Impossible, at: int | None = None) -> NoReturn:
        raise Program(self.text, ()).fault(self.at if at is None else at, reason)

    def expected(self, wanted: str) -> NoReturn:
        if self.token in _UNCLOSED:
            self.refuse(_UNCLOSED[self.token])
        found = "the program ends" if self.kind == "end" else f"there is {quoted(self.token)}"
        hint = _HINTS.get(self.token)
        if self.is_capital_die():
            hint = "AnyDice writes dice with a small d"
        elif self.kind == "word" and self.at and self.plain[self.at - 1].isupper():
            hint = "AnyDice's words are in small letters, and its variables in capitals"
        self.refuse(f"{wanted} should come here, but {found}" + (f": {hint}" if hint else ""))

    def skip(self, token: str) -> bool:
        return self.token == token and bool(self.advance())

    def expect(self, token: str) -> None:
        if not self.skip(token):
            self.expected(f'"{token}"')

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            self.refuse(f"this is nested more than {limits.NESTING} deep")

    def is_capital_die(self) -> bool:
        return self.token == "D" and self.plain[self.end : self.end + 1].isdigit()

    def is_assignment(self) -> bool:
        return (
            self.kind == "variable"
            and (after := _TOKEN.match(self.plain, self.end)) is not None
            and after["sign"] == ":"
        )

    def program(self) -> Block:
        at = self.at
        if self.kind != "end" and (self.kind != "word" or self.token == "d") and not self.is_assignment():
            output = syntax.Output(self.expression(), self.output_name(), at)
            if self.kind != "end":
                self.expected("an operator")
            return (output,)
        body = []
        while self.kind != "end":
            body.append(self.statement())
        return tuple(body)

    def block(self) -> Block:
        opening, body = self.at, list[Statement]()
        self.expect("{")
        self.deeper()
        while not self.skip("}"):
            if self.kind == "end":
                self.refuse('this "{" has no "}" to end it', opening)
            if body and isinstance(body[-1], syntax.Result):
                self.expected('a result ends its block, so "}"')
            body.append(self.statement())
        self.depth -= 1
        return tuple(body)

    def statement(self) -> Statement:
        at, word = self.at, self.token
        if self.kind == "variable" and not self.is_capital_die():
            self.advance()
            if not self.skip(":"):
                self.expected(f'{word} starts a statement, so ":"')
            return syntax.Assignment(word, self.expression())
        if word not in _STATEMENTS:
            self.expected(f'a statement such as "{"result:" if self.in_function else "output"}" or "X: 3"')
        if word not in ("if", "loop") and (word == "result") != self.in_function:
            self.refuse(f'"{word}" cannot stand {"inside" if self.in_function else "outside"} a function')
        self.advance()
        match word:
            case "output":
                return syntax.Output(self.expression(), self.output_name(), at)
            case "result":
                self.expect(":")
                return syntax.Result(self.expression())
            case "if":
                return self.if_statement()
            case "loop":
                name = self.advance() if self.kind == "variable" else self.expected("a variable in capitals")
                self.expect("over")
                at = self.at
                return syntax.Loop(name, self.expression(), self.block(), at)
            case "set":
                name = self.string()
                self.expect("to")
                return syntax.Setting(name, self.string() if self.kind == "text" else self.expression(), at)
        return self.definition(at)

    def if_statement(self) -> syntax.If:
        at, condition, then = self.at, self.expression(), self.block()
        if not self.skip("else"):
            return syntax.If(condition, then, (), at)
        return syntax.If(condition, then, (self.if_statement(),) if self.skip("if") else self.block(), at)

    def definition(self, at: int) -> syntax.Definition:
        self.expect(":")
        signature, names, types = list[str | None](), [], ""
        while self.kind in ("word", "variable"):
            if self.kind == "word":
                signature.append(self.advance())
                continue
            signature.append(None)
            names.append(self.advance())
            if not self.skip(":"):
                types += "?"
            else:
                types += self.advance() if self.token in ("n", "s", "d", "?") else self.expected("n, s or d")
        self.in_function = True
        body = self.block()
        self.in_function = False
        return syntax.Definition(tuple(signature), tuple(names), types, body, at)

    def string(self) -> str:
        if self.kind != "text":
            self.expected("text in double quotes")
        text = self.text[self.at + 1 : self.end - 1]
        self.advance()
        return text

    def output_name(self) -> tuple[str | syntax.Variable, ...] | None:
        """Parses `named "text"` into its pieces: plain text, and a variable for each `[X]`."""
        if not self.skip("named"):
            return None
        at, pieces = self.at, _MENTION.split(self.string())
        return tuple([syntax.Variable(piece, at) if index % 2 else piece for index, piece in enumerate(pieces)])

    def expression(self, above: int = 0) -> Expression:
        """Parses an expression whose operators have a precedence greater than `above`."""
        left = self.operand()
        while (level := _PRECEDENCE.get(self.token, 0)) > above:
            at, symbol = self.at, self.advance()
            left = syntax.Binary(symbol, left, self.expression(level), at)
        return left

    def operand(self) -> Expression:
        if self.kind == "number":
            if len(self.token) > limits.NUMBER_BITS * 0.3:
                self.refuse(TooBig("this number has more digits than a cell can hold"))
            return syntax.Number(int(self.advance()))
        at, token = self.at, self.token
        if self.kind == "variable":
            return syntax.Variable(self.advance(), at)
        if token == "@" and (cell := _CELL.match(self.plain, at)):
            name = "@" + (cell[1] or cell[2] or cell[3])
            if name[1:].isdigit() and name not in syntax.SLOTS:
                self.refuse(NO_SUCH_SLOT)
            self.end = cell.end()
            self.advance()
            return syntax.Variable(name, at)
        if token not in ("d", "-", "+", "!", "#", "(", "{", "["):
            self.expected("a number, a die, a sequence or a variable in capitals")
        self.deeper()
        self.advance()
        if token == "(":
            inner = self.expression()
            self.expect(")")
        elif token in "{[":
            inner = self.braces(at) if token == "{" else self.call(at)
        else:
            inner = self.operand() if token == "+" else syntax.Unary(token, self.operand(), at)
        self.depth -= 1
        return inner

    def braces(self, at: int) -> syntax.Braces:
        elements = []
        while not self.skip("}"):
            first = self.expression()
            last = self.expression() if self.skip("..") else None
            elements.append(syntax.Element(first, last, self.expression() if self.skip(":") else None))
            if self.token != "}" and not self.skip(","):
                self.expected('"," or "}"')
        return syntax.Braces(tuple(elements), at)

    def call(self, at: int) -> syntax.Call:
        signature, arguments = list[str | None](), []
        while not self.skip("]"):
            if self.kind == "end" or self.token in ("}", ")", ":"):
                self.refuse('this "[" has no "]" to end it', at)
            if self.kind == "word" and self.token != "d":
                signature.append(self.advance())
            else:
                signature.append(None)
                arguments.append(self.expression())
        return syntax.Call(tuple(signature), tuple(arguments), at)
