"""Design by goal."""

from typing import Annotated, Any

from xldice.catalogue import kinds
from xldice.catalogue.candidates import candidates
from xldice.catalogue.cells import described
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.functions.plain_dice import CATEGORY
from xldice.catalogue.kinds import Pattern, Range
from xldice.catalogue.ranges.targets import targets as read_targets
from xldice.errors import BadValue
from xldice.games import finding


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example(
            "@1d6+@2",
            [["mean", 6], [">=6", 0.5]],
            [[1], [2]],
            [[-1, 2]],
            gives=[
                ["roll", "miss", "mean", ">=6"],
                ["1d6+2", 1 / 12, 5.5, 0.5],
                ["2d6-1", 1 / 12, 6, 7 / 12],
                ["2d6+2", (1 / 4 + 25 / 144) ** 0.5, 9, 11 / 12],
                ["1d6-1", (49 / 144 + 1 / 4) ** 0.5, 2.5, 0],
            ],
        ),
        Example("@1d6", [["typical", 7]], [[1], [2]], error="#VALUE!", mentions="row 1"),
    ],
)
def dice_find(
    roll: Annotated[Pattern, 'A roll with gaps, such as "@1d@2+@3", or blank to try the dice that people use.'],
    targets: Annotated[Range, "Rows of a measure (mean, stdev, min, median, max, >=8 or 8) and its wanted value."],
) -> list[list[Any]]:
    """The ten rolls that come nearest to some targets: a heading row, then each roll, its miss and its measures.

    Each of the values is a list of candidates for its `@`, and every combination is tried.
    """
    headings, wanted = zip(*read_targets(targets, "targets"), strict=True)
    text, values = roll
    # Calc hands over a blank cell as 0.
    if text is None or text == 0:
        found = finding.among_usual(lambda usual: kinds.EVENT.read(usual, "roll", ()), wanted)
    elif isinstance(text, str):
        found = finding.among(candidates(text, values), wanted)
    else:
        what = "a range" if isinstance(text, list) else described(text)
        raise BadValue(
            f'roll must be one text such as "@1d@2+@3", or blank, but it is {what}: write "@1" to try a list of rolls'
        )
    return [["roll", "miss", *headings], *([each.text, each.miss, *each.measures] for each in found)]
