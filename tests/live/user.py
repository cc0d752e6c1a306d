"""Someone at the real window, with a mouse and a keyboard."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QPushButton

from tests.live.waiting import until


class User:
    def __init__(self, window):
        self.window, self.board, self.controls = window, window.board, window.controls

    def waits_until(self, holds):
        until(holds, QApplication.processEvents)

    def waits(self):
        self.waits_until(lambda: self.window.session.is_idle)

    def button(self, text):
        """It waits for the button to say so, as Run turns into Stop only at the next redraw."""

        def found():
            return [button for button in self.controls.findChildren(QPushButton) if button.text() == text]

        self.waits_until(found)
        return found()[0]

    def clicks(self, text):
        QTest.mouseClick(self.button(text), Qt.MouseButton.LeftButton)

    def types_speed(self, text):
        self.controls.box.selectAll()
        QTest.keyClicks(self.controls.box, text)
        QTest.keyClick(self.controls.box, Qt.Key.Key_Return)

    def presses_on_slider(self, key):
        QTest.keyClick(self.controls.slider, getattr(Qt.Key, f"Key_{key}"))

    def drags_slider_from_end_to_middle(self):
        slider = self.controls.slider
        middle = slider.rect().center()
        knob = slider.rect().center()
        knob.setX(8)
        QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=knob)
        QTest.mouseMove(slider, middle)
        QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=middle)

    def saves_as(self, path):
        self.clicks("Save picture…")
        [dialog] = [each for each in self.window.findChildren(QFileDialog) if each.isVisible()]
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def figure(self, heading):
        return self.board.figures[heading].text()

    def number(self, heading):
        return float(self.figure(heading).replace(",", "").replace("−", "-"))

    def note(self, heading):
        return self.board.notes[heading].text()

    def message(self):
        return self.controls.message.text() if self.controls.message.isVisible() else ""

    def axis_title(self, side):
        return self.board.chart.item.getAxis(side).labelText
