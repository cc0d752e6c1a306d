"""Mending the cells that Calc computes too early.

Calc redraws the window as it takes a volatile result, and so computes the cells in view while the calling cell is
still running. Those that read it get Err:522, or a wrong number. So once the calculation has ended, each result is
sent again. That recomputes the cell and its readers, and the call gets the same result, which Calc has already.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import documents
from .protocol import Reply
from .recent import key_of
from .results import Delivery

# A table that reads another may first get wrong arguments, so each link of such a chain takes a round.
_ROUNDS = 8
_UNSETTLED = (
    "Cells that read a dice formula may be wrong, because it has a random argument other than its seed. "
    "Put that argument in a cell of its own."
)


class Call(NamedTuple):
    """What tells a call from others."""

    key: int
    key_without_seed: int

    @classmethod
    def of(cls, name: str, arguments: Sequence[Any], seed: int | None) -> Call:
        """`seed` is the position of the seed, if the function has one."""
        return cls(key_of(name, arguments), key_of(name, [each for at, each in enumerate(arguments) if at != seed]))

    def matches(self, other: Call, *, any_seed: bool) -> bool:
        return self.key_without_seed == other.key_without_seed if any_seed else self.key == other.key


class _Table(Delivery):
    """The result of one call of a function that is not volatile."""

    def __init__(self, call: Call, reply: Reply, on_first_sent: Callable[[Delivery], None]) -> None:
        super().__init__(reply, on_first_sent)
        self.call = call


class Resender:
    def __init__(self) -> None:
        self._sent: list[Delivery] = []
        """The results that are still to be sent again, oldest first."""
        self._awaited: dict[int, list[_Table]] = {}
        """While they are sent again, the tables whose call has yet to be repeated, by its key."""
        self._sending: _Table | None = None
        self._ignores_seed = False
        self._soon = documents.Soon()

    def table(self, call: Call, reply: Reply) -> Delivery:
        """A new result for Calc, which will be sent again."""
        return _Table(call, reply, self.note)

    def note(self, sent: Delivery) -> None:
        """Has a result sent again once Calc has finished calculating."""
        self._sent.append(sent)
        self._soon.request(self.resend_all)

    def repeated(self, call: Call) -> Delivery | None:
        """The table that this call has had already, if it is only being repeated."""
        sending, alike = self._sending, self._awaited.get(call.key)
        # That one comes first, since cells with the same formula and no seed must each get their own rolls back.
        if sending and sending.call.matches(call, any_seed=self._ignores_seed and not alike):
            self._sending = None
            self._awaited[sending.call.key].remove(sending)
            return sending
        return alike.pop(0) if alike else None

    def resend_all(self) -> None:
        """Sends again now whatever is due. Never call it while Calc is calculating."""
        for round_ in range(_ROUNDS):
            if not self._sent:
                return
            # A seed that has changed once more is RAND() or the like, and one random seed is as good as another.
            self._ignores_seed = round_ > 0
            sent, self._sent = self._sent, []
            self._resend(sent)
        if self._sent:
            self._sent = []
            documents.warn_soon(_UNSETTLED)

    def _resend(self, sent: list[Delivery]) -> None:
        tables = [each for each in sent if isinstance(each, _Table)]
        for table in tables:
            if table.listeners:
                self._awaited.setdefault(table.call.key, []).append(table)
        try:
            for each in sent:
                if not isinstance(each, _Table):
                    each.send()
                elif each in self._awaited.get(each.call.key, ()):
                    self._resend_table(each)
        finally:
            self._awaited, self._sending = {}, None
            # Calc holds on to each of these objects until the document closes.
            for table in tables:
                table.reply = Reply(())

    def _resend_table(self, table: _Table) -> None:
        self._sending = table
        table.send()
        # A cell that is out of view would wait, and by then its table would be gone.
        for document in documents.open_spreadsheets() if self._sending else ():
            documents.compute_waiting(document)
        self._sending = None
