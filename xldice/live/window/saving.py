"""Saves a picture as a PNG or JPEG file."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray
from PySide6.QtGui import QImage, QImageWriter

from xldice.errors import CommandError
from xldice.hosts.files import write_atomically

_FORMATS = {".png": b"png", ".jpg": b"jpeg", ".jpeg": b"jpeg"}


def save(picture: QImage, path: Path) -> None:
    if (kind := _FORMATS.get(path.suffix.lower())) is None:
        raise CommandError(f"cannot write {path}: end the name with .png or .jpg")
    encoded = QBuffer()
    writer = QImageWriter(encoded, QByteArray(kind))
    if kind == b"jpeg":
        writer.setQuality(95)
    if not writer.write(picture):
        raise CommandError(f"cannot write {path}: {writer.errorString()}")
    write_atomically(path, bytes(encoded.data().data()))
