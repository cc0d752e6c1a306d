"""The title, dice, figures and chart: the whole window but its controls, and all that a saved picture holds."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QVBoxLayout

from xldice.live.bet import Bet
from xldice.live.plot import plot
from xldice.live.readouts import readouts
from xldice.live.session import State
from xldice.live.window import style
from xldice.live.window.chart import Chart
from xldice.live.window.text import Text
from xldice.live.window.tray import Tray

# In the order of `Readouts`: heading, colour and share of the width.
_COLUMNS = (
    ("Latest bet", style.INK, 14),
    ("Bets", style.INK, 21),
    ("Earnings", style.EARNINGS, 20),
    ("Earnings per bet", style.PER_BET, 21),
    ("Exact mean", style.INK, 20),
)
_SHARE_OF_A_DIE = 8
_PICTURE_SHARPNESS = 2


class Board(QFrame):
    def __init__(self, bet: Bet) -> None:
        super().__init__()
        self.setObjectName("board")
        self.title, self.rule = Text(bet.title, "title", style.INK, cut=True), Text(bet.rule, cut=True)
        self.seed, self.tray, self.chart = Text(cut=True), Tray(bet), Chart()
        self.seed.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.figures = {heading: Text("", "figure", colour) for heading, colour, _ in _COLUMNS}
        self.notes = {heading: Text("", "note") for heading in self.figures}

        top = QHBoxLayout()
        top.addWidget(self.title, 4)
        top.addWidget(self.seed, 1)
        self._readouts = QGridLayout()
        self._readouts.addWidget(self.tray, 0, 0, 3, 1)
        self._readouts.setVerticalSpacing(0)
        for column, (heading, _, share) in enumerate(_COLUMNS, 1):
            for row, text in enumerate([Text(heading), self.figures[heading], self.notes[heading]]):
                self._readouts.addWidget(text, row, column)
            self._readouts.setColumnStretch(column, share)
        heading_lines = QVBoxLayout()
        heading_lines.setSpacing(2)
        heading_lines.addLayout(top)
        heading_lines.addWidget(self.rule)
        self._column = QVBoxLayout(self)
        self._column.addLayout(heading_lines)
        self._column.addLayout(self._readouts)
        self._column.addWidget(self.chart, 1)

    def set_scale(self, scale: float) -> None:
        self._column.setContentsMargins(*(round(margin * scale) for margin in (24, 16, 24, 12)))
        self._column.setSpacing(round(18 * scale))
        self._readouts.setHorizontalSpacing(round(16 * scale))
        self.chart.set_scale(scale)

    def draw(self, state: State) -> None:
        result = state.standing.result
        self.figures["Latest bet"].colour = style.INK if not result else style.WON if result > 0 else style.LOST
        for heading, readout in zip(self.figures, readouts(state), strict=True):
            self.figures[heading].setText(readout.figure)
            self.notes[heading].setText(readout.note)
        self.seed.setText(f"seed {state.standing.seed}")
        self.tray.lay(state.standing.dice)
        # The result stays beside the dice, however few they are.
        if (share := _SHARE_OF_A_DIE * min(self.tray.most, 3)) != self._readouts.columnStretch(0):
            self._readouts.setColumnStretch(0, share)
        self.chart.draw(plot(state.standing, state.moments))

    def picture(self) -> QImage:
        image = QImage(self.size() * _PICTURE_SHARPNESS, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PICTURE_SHARPNESS)
        self.chart.set_sharpness(_PICTURE_SHARPNESS)
        self.render(image)
        self.chart.set_sharpness(self.devicePixelRatioF())
        return image
