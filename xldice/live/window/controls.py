"""The buttons, the slider and its box, and a line for messages."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QLineEdit, QPushButton, QSlider, QVBoxLayout

from xldice.errors import DiceError
from xldice.live import speed as speeds
from xldice.live.session import Session, State
from xldice.live.window import style
from xldice.live.window.text import Text


class Controls(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("controls")
        self._session, self._speed, self._refusal = session, speeds.DEFAULT, ""
        self.one_bet, self.run = QPushButton("1 bet"), QPushButton("Run")
        self.clear, self.save = QPushButton("Clear"), QPushButton("Save picture…")
        self.run.setObjectName("run")
        self.save.setShortcut(QKeySequence.StandardKey.Save)
        self.slider, self.box, self.meaning = QSlider(Qt.Orientation.Horizontal), QLineEdit(), Text()
        self.slider.setRange(*speeds.SLIDER_RANGE)
        self.slider.setPageStep(50)
        self.slider.setAccessibleName("Speed")
        self.box.setAccessibleName("Speed")
        self.box.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.box.setToolTip("Type any speed, such as 5E5, and press Enter.")
        self.message = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self._show_speed()
        self._lay_out()

        for button in self.one_bet, self.run, self.clear:
            button.clicked.connect(self._drop_message)
        self.one_bet.clicked.connect(session.one_bet)
        self.run.clicked.connect(session.start_or_stop)
        self.clear.clicked.connect(session.clear)
        self.slider.valueChanged.connect(self._set_speed)
        self.box.editingFinished.connect(self._read_box)

    def _lay_out(self) -> None:
        self._row = QHBoxLayout()
        for button in self.one_bet, self.run, self.clear:
            self._row.addWidget(button)
        self._row.addSpacing(16)
        self._row.addWidget(QLabel("Speed"))
        self._row.addWidget(self.slider, 1)
        self._row.addWidget(self.box)
        self._row.addWidget(self.meaning, 1)
        self._row.addWidget(self.save)
        self._column = QVBoxLayout(self)
        self._column.addWidget(self.message)
        self._column.addLayout(self._row)
        self.message.hide()

    def set_scale(self, scale: float) -> None:
        self._column.setContentsMargins(*(round(margin * scale) for margin in (24, 12, 24, 12)))
        self._row.setSpacing(round(10 * scale))

    def draw(self, state: State) -> None:
        self.run.setText("Stop" if state.running else "Run")
        for button in self.one_bet, self.run:
            button.setEnabled(not state.refusal)
        if state.speed != self._speed:
            self._speed = state.speed
            self._show_speed()
        if state.refusal != self._refusal:
            self._refusal = state.refusal
            self._drop_message()

    def say(self, message: str, trouble: bool = False) -> None:
        self.message.setStyleSheet(f"color: {style.LOST if trouble else style.INK}")
        self.message.setText(message)
        self.message.setVisible(bool(message))

    def _drop_message(self) -> None:
        """Removes the message, unless it is the reason that the run ended, which stays until Clear is pressed."""
        self.say(self._refusal and f"This run cannot go on. {self._refusal}. Press Clear to start again.", trouble=True)

    def _set_speed(self, speed: int) -> None:
        self._speed = speed
        self._session.set_speed(speed)
        self._show_speed()
        self._drop_message()

    def _read_box(self) -> None:
        try:
            self._set_speed(speeds.read(self.box.text()))
        except DiceError as error:
            self._show_speed()
            self.say(str(error), trouble=True)

    def _show_speed(self) -> None:
        # A typed speed may lie past the slider's end, and the slider must not pull it back.
        with QSignalBlocker(self.slider):
            self.slider.setValue(min(self._speed, self.slider.maximum()))
        self.box.setText(speeds.written(self._speed))
        self.meaning.setText(speeds.meaning(self._speed))
