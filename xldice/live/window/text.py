"""One line of text in a fixed place."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from xldice.live.window import style


class Text(QLabel):
    """A label that never moves its neighbours. Text that is too long is elided if `cut`, and otherwise shrinks."""

    def __init__(self, text: str = "", role: str = "", colour: str = style.QUIET, *, cut: bool = False) -> None:
        super().__init__()
        self.colour, self._cut = colour, cut
        self.setObjectName(role)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setText(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        font, text = self.font(), self.text()
        if self._cut:
            text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width())
        while font.pixelSize() > 4 and QFontMetrics(font).horizontalAdvance(text) > self.width():
            font.setPixelSize(font.pixelSize() - 1)
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(QColor(self.colour))
            painter.drawText(self.rect(), self.alignment(), text)
