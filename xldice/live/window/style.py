"""Colours and sizes. Blue and orange stay apart on a pale projector, and for colour-blind eyes."""

from PySide6.QtGui import QFont

INK, QUIET, RULE = "#1b2430", "#566273", "#dde2e9"
PAPER, PANEL = "#ffffff", "#f2f4f7"
EARNINGS, PER_BET, BAND = "#1459b8", "#c94f00", "#fde6cf"
WON, LOST, BACKED = "#13753b", "#b3261e", "#ffd54d"

WIDTH, HEIGHT = 1200, 760
"""The size of window at which the sizes below apply as written."""


def scale_for(width: int, height: int) -> float:
    """The factor for all sizes in such a window. Text grows with it, to be read from the back of a room."""
    return max(round(min(width / WIDTH, height / HEIGHT) * 10) / 10, 0.7)


def font(pixels: float, bold: bool = False) -> QFont:
    chosen = QFont()
    chosen.setPixelSize(round(pixels))
    chosen.setBold(bold)
    return chosen


def sheet(scale: float) -> str:
    """Qt's style sheet at this scale."""

    def px(size: float) -> str:
        return f"{round(size * scale)}px"

    knob = round(11 * scale)
    return f"""
        #board {{ background: {PAPER}; }}
        #controls {{ background: {PANEL}; border-top: 1px solid {RULE}; }}
        #board QLabel, #controls QLabel {{ color: {QUIET}; font-size: {px(16)}; }}
        #board #title {{ font-size: {px(26)}; font-weight: bold; }}
        #board #figure {{ font-size: {px(26)}; font-weight: bold; }}
        #board #note {{ font-size: {px(15)}; }}
        #controls QPushButton, #controls QLineEdit {{
            color: {INK}; background: {PAPER}; font-size: {px(17)};
            border: 2px solid #c3cad4; border-radius: {px(7)}; padding: {px(8)} {px(14)};
        }}
        #controls QLineEdit {{ padding: {px(8)} {px(6)}; min-width: {px(84)}; max-width: {px(84)}; }}
        #controls QPushButton {{ min-width: {px(52)}; outline: none; }}
        #controls QPushButton:hover {{ background: #e6edf8; }}
        #controls QPushButton:pressed {{ background: #cfdcf1; }}
        #controls #run {{ color: {PAPER}; background: {EARNINGS}; border-color: {EARNINGS}; font-weight: bold; }}
        #controls #run:hover {{ background: #0f4794; }}
        #controls QPushButton:focus, #controls #run:focus, #controls QLineEdit:focus {{ border-color: {INK}; }}
        #controls QPushButton:disabled, #controls #run:disabled {{
            color: #98a1ae; background: {PANEL}; border-color: {RULE};
        }}
        QSlider {{ min-height: {2 * knob + 2}px; }}
        QSlider::groove:horizontal {{ height: 6px; background: #c3cad4; border-radius: 3px; }}
        QSlider::handle:horizontal {{
            width: {2 * knob}px; margin: {3 - knob}px 0; border-radius: {knob}px; background: {EARNINGS};
        }}
        QSlider::handle:horizontal:focus {{ background: {INK}; }}
    """
