"""Computes a bet's slow exact moments in a subprocess. On a thread, the long steps would freeze the window."""

import json
import os
import subprocess
import sys

from xldice import limits
from xldice.errors import DiceError
from xldice.live import bet
from xldice.live.bet import Moments


class MomentsProcess:
    """Runs this module as a program, which reads the roll's text and prints its `Moments`, both as JSON."""

    def __init__(self, roll: str) -> None:
        self._roll = roll
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )

    def answer(self) -> Moments | None:
        """Waits for the moments. Gives `None` if the process was abandoned, or died."""
        printed, _ = self._process.communicate(json.dumps(self._roll).encode())
        return None if self._process.returncode else Moments(*json.loads(printed.splitlines()[-1]))

    def abandon(self) -> None:
        self._process.kill()


def _answer(roll: str) -> Moments:
    try:
        return bet.exact_moments(bet.on_roll(roll).roll, limits.EXACT_WORK)
    except DiceError as error:
        return Moments(note=f"none: it can give {error.code}")


if __name__ == "__main__":
    print(json.dumps(_answer(json.load(sys.stdin))))
