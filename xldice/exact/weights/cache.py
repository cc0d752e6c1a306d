"""The cache of parts of rolls. A cached part saves time, but never changes an answer or a refusal."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from xldice import budget, limits
from xldice.core.builtins.powers import IS_UNROUNDED
from xldice.exact.weights import precision

Part = TypeVar("Part")
_LOOKUP_WORK = 3000
_PART_WORK = 12_000
_NODE_BYTES = 400


class Entry(NamedTuple):
    """A cached part, with what it cost and how far it was followed."""

    part: Any
    bill: budget.Bill
    followed: precision.Followed
    held_bytes: float


class Cache:
    """Holds entries up to a size. The least recently used go first."""

    def __init__(self, most_bytes: float) -> None:
        self.most_bytes = most_bytes
        self.held = 0.0
        self._entries: dict[Hashable, Entry] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Entry | None:
        with self._lock:
            entry = self._entries.pop(key, None)
            if entry is not None:
                self._entries[key] = entry
            return entry

    def put(self, key: Hashable, entry: Entry) -> None:
        if entry.held_bytes > self.most_bytes / 2:
            return
        with self._lock:
            earlier = self._entries.pop(key, None)
            self.held += entry.held_bytes - (earlier.held_bytes if earlier else 0)
            self._entries[key] = entry
            if self.held > self.most_bytes:
                for oldest in list(self._entries):
                    self.held -= self._entries.pop(oldest).held_bytes
                    if self.held < 0.75 * self.most_bytes:
                        break

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.held = 0


KEPT = Cache(limits.CACHE_BYTES)


def remembered(subject: Hashable, make: Callable[[], Part], nodes: int = 0) -> Part:
    """The result of `make`, cached under `subject`. It must depend on nothing but the subject and the precision.

    `nodes` is the length of the trees that the subject and the result hold. The result may state its own `held_bytes`.
    """
    now, account = precision.current(), budget.current()
    budget.spend(_LOOKUP_WORK)
    key = (subject, now.whole, now.is_one_of_many, IS_UNROUNDED.get())
    entry = KEPT.get(key) or (None if now.whole else KEPT.get((key, now.cut)))
    if entry is not None and account.pays(entry.bill):
        now.note(entry.followed)
        kept: Part = entry.part
        return kept

    def keyed() -> tuple[Hashable, Part]:
        budget.spend(_PART_WORK)
        part = make()
        return (key, now.cut) if now.followed.is_cut else key, part

    outer, now.followed = now.followed, precision.NOT_FOLLOWED
    try:
        part, bill = account.billed(keyed)
        held = 900 + 300 * len(bill.parts) + nodes * _NODE_BYTES + getattr(part, "held_bytes", 0)
        KEPT.put(bill.key, Entry(part, bill, now.followed, held))
    finally:
        now.note(outer)
    return part
