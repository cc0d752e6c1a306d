"""Zip files as dictionaries."""

import io
import zipfile

Files = dict[str, bytes]
"""Contents by path, with forward slashes."""


def zipped(files: Files, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    """A zip whose bytes depend on the files alone: they are sorted, and a bare `ZipInfo` has a fixed date."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in sorted(files):
            archive.writestr(zipfile.ZipInfo(path), files[path], compression)
    return packed.getvalue()


def unzipped(data: bytes) -> Files:
    """The files in a zip, without its folders. Raises `zipfile.BadZipFile`."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
