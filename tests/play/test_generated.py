"""Generated games, beside plain searches."""

from tests.play import cycles, trees
from xldice.exact.play import iteration


def test_games_that_never_recur():
    assert sum(map(trees.judged, range(40))) >= 35


def test_games_that_recur():
    assert 15 <= sum(map(cycles.judged, range(30))) < 30


def test_games_that_recur_after_rough_rounds(monkeypatch):
    monkeypatch.setattr(iteration, "_MANY_HUBS", 0)
    assert sum(map(cycles.judged, range(30, 42))) >= 6
