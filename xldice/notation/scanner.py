"""The tokenizer: a cursor that the parsers move over the text.

There is no token list, since `d`, `k` or `min` mean one thing after a die and another before it.
Look-alike characters are replaced one for one, so a column in a reason is a column of what was typed.
"""

import re
from typing import NoReturn

from xldice import limits
from xldice.core.source import Span
from xldice.errors import BadValue, quoted

_SPACES = "\t\n\r\v\f\xa0\xad\u1680\u202f\u205f\u2060\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x2010)))
LOOK_ALIKES = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, _SPACES), ord(" ")),
    **dict.fromkeys(map(ord, "−‐‑‒–—―﹣"), ord("-")),
    **dict.fromkeys(map(ord, "×✕∗⋅"), ord("*")),
    **dict.fromkeys(map(ord, "÷∕"), ord("/")),
    **dict.fromkeys(map(ord, "‘’‚"), ord("'")),
    **dict.fromkeys(map(ord, "“”„"), ord('"')),
}
"""For `str.translate`: the plain character for each that word processors and other keyboards put in its place."""
NO_SUCH_SLOT = f"the values after the roll are @1 to @{limits.VALUES}"


def pattern(source: str) -> re.Pattern[str]:
    """Compiles the regular expression of a token. It ignores case, and consumes the spaces after the token."""
    return re.compile(f"(?:{source}) *+", re.IGNORECASE)


_LEAD = re.compile(r" *+(?:= *+)?(?:/r(?:oll)?(?![a-ce-vx-z]) *+)?", re.IGNORECASE)
_INLINE_ROLL = re.compile(r"\[\[ *+(.*)\]\] *+$")


class Scanner:
    """A text and a position in it, `at`. It starts after a leading `=`, `/roll` or `[[`.

    `typed` is the text as given, `source` has its look-alike characters made plain, and `text` is `source` without the
    `]]` that ends an inline roll.
    """

    def __init__(self, typed: str) -> None:
        if len(typed) > limits.NOTATION_LENGTH:
            raise BadValue(
                f"the roll has {len(typed):,} characters and the limit is {limits.NOTATION_LENGTH:,}: "
                "put long lists of faces in a range, as d{@1}"
            )
        self.typed = typed
        self.source = self.text = typed if typed.isascii() and typed.isprintable() else typed.translate(LOOK_ALIKES)
        self.at = 0
        if self.text[:1].isalnum():
            return
        self.take(_LEAD)
        if inline := _INLINE_ROLL.match(self.text, self.at):
            self.at, self.text = inline.start(1), self.text[: inline.end(1)]

    @property
    def ended(self) -> bool:
        return self.at == len(self.text)

    def peek(self, token: re.Pattern[str]) -> re.Match[str] | None:
        """Matches a token at the cursor, without moving."""
        return token.match(self.text, self.at)

    def take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        """Matches a token at the cursor, and moves past it."""
        found = token.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def skip(self, symbol: str) -> bool:
        """Moves past this exact text and the spaces after it. Returns whether it was there."""
        if not self.text.startswith(symbol, self.at):
            return False
        self.at += len(symbol)
        while self.text.startswith(" ", self.at):
            self.at += 1
        return True

    def expect(self, symbol: str, purpose: str) -> None:
        """Moves past this exact text, or refuses. `purpose` ends the reason, as "after the name" does."""
        if not self.skip(symbol):
            self.expected(f'"{symbol}" {purpose}')

    def expect_roll(self) -> None:
        """Refuses an empty text."""
        if self.ended:
            self.refuse("the roll is empty: write dice such as 2d6+1")

    def expect_end(self, otherwise: str) -> None:
        """Refuses any text that is left. `otherwise` says what could have gone on with the roll."""
        if not self.ended:
            if self.text[self.at] in ")}]":
                self.refuse(f'this "{self.text[self.at]}" closes nothing')
            self.expected(otherwise)

    def slot_number(self, found: re.Match[str]) -> int:
        """The 1 of `@1`, from a match whose first group is the digits."""
        if len(found[1]) != 1 or not 1 <= int(found[1]) <= limits.VALUES:
            self.refuse(NO_SUCH_SLOT, found.start())
        return int(found[1])

    def span(self, start: int, end: int | None = None) -> Span:
        """The part of the source from `start` to `end`, or to the cursor."""
        # Every node has a span, and a named tuple's own constructor takes twice as long.
        return tuple.__new__(Span, (self.source, start, self.at if end is None else end))

    def expected(self, what: str) -> NoReturn:
        """Raises a syntax error that says what should come next, and what does."""
        found = "the roll ends" if self.ended else f"found {quoted(self.text[self.at :], 16)}"
        self.refuse(f"expected {what}, but {found}")

    def refuse(self, reason: str, at: int | None = None) -> NoReturn:
        """Raises a syntax error at the offset `at`, or at the cursor."""
        raise BadValue(f"column {(self.at if at is None else at) + 1}: {reason}")
