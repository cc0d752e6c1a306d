"""The window: the board above the controls."""

from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QImage, QResizeEvent
from PySide6.QtWidgets import QFileDialog, QVBoxLayout, QWidget

from xldice.errors import CommandError
from xldice.live.session import Session
from xldice.live.window import saving, style
from xldice.live.window.board import Board
from xldice.live.window.controls import Controls

_MILLISECONDS_A_FRAME = 16


class Window(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self._scale, self._picture = session, 0.0, QImage()
        self.board, self.controls = Board(session.bet), Controls(session)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.board, 1)
        column.addWidget(self.controls)
        self.setWindowTitle("xldice carlo")
        self.setMinimumSize(800, 520)
        self.resize(QSize(style.WIDTH, style.HEIGHT).boundedTo(self.screen().availableSize() * 0.92))
        self.controls.save.clicked.connect(self._ask_where_to_save)
        self.controls.run.setFocus()

        self._timer = QTimer(self, interval=_MILLISECONDS_A_FRAME, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._draw_changes)
        self._timer.start()
        self._draw_changes()

    def _draw_changes(self) -> None:
        if state := self.session.poll():
            self.board.draw(state)
            self.controls.draw(state)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (scale := style.scale_for(self.width(), self.height())) != self._scale:
            self._scale = scale
            self.setStyleSheet(style.sheet(scale))
            self.board.set_scale(scale)
            self.controls.set_scale(scale)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.session.close()

    def _ask_where_to_save(self) -> None:
        # The picture is of the moment of the click, though the run goes on behind the dialog.
        self._picture = self.board.picture()
        self._dialog.open()

    @cached_property
    def _dialog(self) -> QFileDialog:
        dialog = QFileDialog(self, "Save picture", filter="Pictures (*.png *.jpg *.jpeg)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("png")
        dialog.selectFile("carlo.png")
        dialog.fileSelected.connect(self._save)
        return dialog

    def _save(self, name: str) -> None:
        try:
            saving.save(self._picture, Path(name))
        except CommandError as error:
            self.controls.say(f"The picture was not saved: {error}.", trouble=True)
        else:
            self.controls.say(f"Saved {Path(name)}")
