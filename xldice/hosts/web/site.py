"""The site's files, and writing them to a folder."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from xldice import __version__
from xldice.errors import CommandError
from xldice.hosts.files import write_atomically
from xldice.hosts.web import addin, downloads, examples, runtime
from xldice.hosts.web.runtime import HERE, files_in
from xldice.hosts.web.templating import filled
from xldice.hosts.zips import Files

# It lists the files that a build wrote, so that the next one removes those and no others.
_RECORD = "xldice-site.json"
# The browser itself then refuses the page any request to another site.
_POLICY = """<meta http-equiv="Content-Security-Policy" content="default-src 'self'; \
script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'; form-action 'none'">"""
# Microsoft requires that an add-in load Office.js from there.
_OFFICE = """<script src="https://appsforoffice.microsoft.com/lib/1/hosted/office.js"></script>
<script src="functions.js"></script>"""
_MANIFEST_LINK = '<a href="manifest.xml" download>manifest.xml</a>'
_NO_MANIFEST = "the site’s manifest.xml. This copy has none: build it with <code>xldice addin web --url</code>"


def build(url: str | None) -> Files:
    """Every file of the site. With `url`, as `addin.base_url` gives it, that includes Excel's manifests."""
    python, package = runtime.build()
    python_folder = f"python-{_digest(python)}"
    chart = downloads.npm_files(downloads.CHART, ["dist/chart.umd.min.js", "LICENSE.md"])
    sizes = {name: len(data) for name, data in python.items()} | {"xldice.zip": len(package)}
    app = files_in(HERE / "app") | {
        "chart.umd.min.js": chart["dist/chart.umd.min.js"],
        "chart-licence.txt": chart["LICENSE.md"],
        "xldice.zip": package,
        "python.json": json.dumps({"folder": python_folder, "sizes": sizes}).encode(),
    }
    # A folder is named by its contents, so no cache can mix the files of two builds.
    app_folder = f"app-{_digest(app)}"
    data = json.dumps(examples.page_data(), separators=(",", ":")).replace("<", "\\u003c")
    common = {"app": app_folder, "version": __version__}
    files = {
        **{f"{python_folder}/{name}": content for name, content in python.items()},
        **{f"{app_folder}/{name}": content for name, content in app.items()},
        **addin.files(url, app_folder),
        "index.html": filled("page.html", head=_POLICY, script="browser.js", data=data, **common),
        "pane.html": filled("page.html", head=_OFFICE, script="pane.js", data=data, **common),
        "help.html": filled(
            "help.html", reference=addin.reference(), manifest=_MANIFEST_LINK if url else _NO_MANIFEST, **common
        ),
    }
    return files | {"offline.js": filled("offline.js", build=_digest(files), files=json.dumps(sorted(files)))}


def write_site(folder: Path, url: str | None = None) -> int:
    """Builds the site into a new or empty folder, or over an earlier build. Gives its size in bytes."""
    address = None if url is None else addin.base_url(url)
    earlier = _earlier_files(folder)
    files = build(address)
    folder.mkdir(parents=True, exist_ok=True)
    # A build that is cut short must still be known as ours.
    _record(folder, earlier | set(files))
    # The pages go last, so that they never name a file that is not there yet.
    for name in sorted(files, key=lambda name: "/" not in name):
        (folder / name).parent.mkdir(exist_ok=True)
        write_atomically(folder / name, files[name])
    for name in earlier - set(files):
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / name).parent.rmdir()
    _record(folder, set(files))
    return sum(map(len, files.values()))


def cached_site() -> Path:
    """A folder in the cache with the site of the installed xldice, which is built if it is missing or out of date."""
    folder = downloads.cache_folder() / "site"
    stamp, sources = folder.with_name("site-sources"), _digest(runtime.package_files() | files_in(HERE)).encode()
    written = _earlier_files(folder)
    is_whole = written and all((folder / name).is_file() for name in written)
    if not (is_whole and stamp.is_file() and stamp.read_bytes() == sources):
        write_site(folder)
        write_atomically(stamp, sources)
    return folder


def _earlier_files(folder: Path) -> set[str]:
    if folder.exists() and not folder.is_dir():
        raise CommandError(f"{folder} is a file, and the site needs a folder: choose another name with --out")
    with suppress(OSError, ValueError, KeyError, TypeError):
        names = json.loads((folder / _RECORD).read_bytes())["files"]
        return {name for name in names if folder.resolve() in (folder / name).resolve().parents}
    if folder.is_dir() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise CommandError(f"{folder} holds files that xldice did not write: choose a new or empty folder with --out")
    return set()


def _record(folder: Path, names: set[str]) -> None:
    write_atomically(folder / _RECORD, json.dumps({"files": sorted(names)}, indent=1).encode())


def _digest(files: Files) -> str:
    listing = [(name, hashlib.sha256(data).hexdigest()) for name, data in sorted(files.items())]
    return hashlib.sha256(repr(listing).encode()).hexdigest()[:12]
