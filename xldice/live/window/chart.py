"""The chart and its key. Every line arrives as positions from 0 to 1, so one view serves both vertical axes."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsPolygonItem, QVBoxLayout, QWidget

from xldice.live.axes import Axis
from xldice.live.plot import Plot
from xldice.live.window import style

_COLOURS = {"bottom": style.QUIET, "left": style.EARNINGS, "right": style.PER_BET}
_MOST_BETS_WITH_DOTS = 60


def _pen(colour: str, width: float, dotted: bool = False) -> QPen:
    pen = QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
    if dotted:
        pen.setDashPattern([0.1, 2.4])
    return pen


class Chart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.key, self._view = Key(), pg.PlotWidget(background=style.PAPER, enableMenu=False)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setAntialiasing(True)
        self.item = self._view.getPlotItem()
        self.item.setMouseEnabled(False, False)
        self.item.hideButtons()
        self.item.showAxis("right")
        self.item.setRange(xRange=(-0.004, 1.008), yRange=(-0.025, 1.025), padding=0)
        self._scale = 1.0
        self._axes: dict[str, Axis] = {}

        self.band = QGraphicsPolygonItem()
        self.band.setPen(Qt.PenStyle.NoPen)
        self.band.setBrush(QColor(style.BAND))
        self._grid = pg.PlotCurveItem(pen=pg.mkPen(0, 20, 60, 30))
        self.earnings, self.per_bet, self.mean = (pg.PlotCurveItem(antialias=True) for _ in range(3))
        for curve in self.earnings, self.per_bet:
            # Qt takes seconds to stroke one wide line of thousands of points, and milliseconds for its pieces.
            curve.setSegmentedLineMode("on")
        self._dots = {
            self.earnings: pg.ScatterPlotItem(pen=None, brush=style.EARNINGS),
            self.per_bet: pg.ScatterPlotItem(pen=None, brush=style.PER_BET),
        }
        for part in self.band, self._grid, self.earnings, self.per_bet, self.mean, *self._dots.values():
            self.item.getViewBox().addItem(part, ignoreBounds=True)

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.key)
        column.addWidget(self._view, 1)

    def set_scale(self, scale: float) -> None:
        self._scale = scale
        self.key.set_scale(scale)
        self.set_sharpness(self.devicePixelRatioF())
        for dots in self._dots.values():
            dots.setSize(9 * scale)
        for side, axis in self._axes.items():
            self._label(side, axis)

    def set_sharpness(self, sharpness: float) -> None:
        """Sets the pens for this device pixel ratio. Their widths are in device pixels, so they must grow with it."""
        for curve, colour, width in (
            (self.earnings, style.EARNINGS, 2),
            (self.per_bet, style.PER_BET, 2),
            (self.mean, style.INK, 3),
        ):
            pen = _pen(colour, width * self._scale * sharpness, dotted=curve is self.mean)
            pen.setCosmetic(True)
            curve.setPen(pen)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.set_sharpness(self.devicePixelRatioF())
        return super().event(event)

    def draw(self, plot: Plot) -> None:
        for side, axis in ("bottom", plot.bottom), ("left", plot.left), ("right", plot.right):
            if self._axes.get(side) != axis:
                self._axes[side] = axis
                self._label(side, axis)
        levels = [level for level, _ in _ticks(plot.left)]
        self._grid.setData([0, 1] * len(levels), [level for level in levels for _ in range(2)], connect="pairs")
        self.band.setPolygon(QPolygonF([QPointF(*corner) for corner in zip(*plot.band, strict=True)]))
        self.mean.setData(*plot.mean)
        dots = len(plot.per_bet.up) if len(plot.per_bet.up) <= _MOST_BETS_WITH_DOTS else 1
        for curve, line in (self.earnings, plot.earnings), (self.per_bet, plot.per_bet):
            curve.setData(*line)
            self._dots[curve].setData(*(places[len(places) - dots :] for places in line))
        self.key.include(mean=bool(len(plot.mean.up)), band=bool(len(plot.band.up)))

    def _label(self, side: str, axis: Axis) -> None:
        item, font, colour = self.item.getAxis(side), style.font(16 * self._scale), _COLOURS[side]
        item.setTicks([_ticks(axis)])
        item.setPen(style.QUIET if side == "bottom" else style.PAPER)
        item.setTextPen(colour)
        item.setStyle(tickFont=font, tickLength=5 if side == "bottom" else 0, tickTextOffset=6)
        item.setStyle(hideOverlappingLabels=False, textFillLimits=[(0, 2)])
        item.setLabel(axis.title, color=colour, **{"font-size": f"{font.pixelSize() + 1}px", "font-weight": "bold"})
        metrics = QFontMetrics(font)
        if side == "bottom":
            item.setHeight(metrics.height() * 2.6 + 10)
        else:
            # Room for a usual label at the least, so that the chart does not jump as the labels change.
            item.setWidth(max(map(metrics.horizontalAdvance, ["−0.000", *axis.labels])) + metrics.height() * 1.9)
        # pyqtgraph centres a title only when its axis is resized.
        item.resizeEvent()


def _ticks(axis: Axis) -> list[tuple[float, str]]:
    return [(place / (len(axis.labels) - 1), label) for place, label in enumerate(axis.labels)]


class Key(QWidget):
    """The chart's legend."""

    def __init__(self) -> None:
        super().__init__()
        self._scale = 1.0
        self.entries: dict[str, QPen] = {}
        self._mean = self._band = False

    def set_scale(self, scale: float) -> None:
        self._scale = scale
        self.setFixedHeight(round(26 * scale))
        self._make_entries()

    def include(self, mean: bool, band: bool) -> None:
        """Sets whether the exact mean and the band are listed."""
        if (mean, band) != (self._mean, self._band):
            self._mean, self._band = mean, band
            self._make_entries()

    def _make_entries(self) -> None:
        self.entries = {
            "Earnings (left)": _pen(style.EARNINGS, 3 * self._scale),
            "Earnings per bet (right)": _pen(style.PER_BET, 3 * self._scale),
        }
        if self._mean:
            self.entries["Exact mean"] = _pen(style.INK, 3 * self._scale, dotted=True)
        if self._band:
            self.entries["95% band"] = QPen(QColor(style.BAND), 16 * self._scale, c=Qt.PenCapStyle.FlatCap)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        font, sample, gap = style.font(16 * self._scale), 30 * self._scale, 10 * self._scale
        widths = [QFontMetrics(font).horizontalAdvance(name) + sample + 4 * gap for name in self.entries]
        left, middle = (self.width() - sum(widths) + 3 * gap) / 2, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font)
            for (name, pen), width in zip(self.entries.items(), widths, strict=True):
                painter.setPen(pen)
                painter.drawLine(QPointF(left, middle), QPointF(left + sample, middle))
                painter.setPen(QColor(style.INK))
                painter.drawText(QRectF(left + sample + gap, 0, width, 2 * middle), Qt.AlignmentFlag.AlignVCenter, name)
                left += width
