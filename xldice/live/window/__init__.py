"""The widgets. They pass each click to the session, and draw its state when that changes."""

from xldice.live.window.frame import Window

__all__ = ["Window"]
