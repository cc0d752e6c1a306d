"""Writing and serving the site, with no download: the browser tests build the real one."""

import base64
import hashlib
import json
import re
import subprocess
import sys
import threading
import urllib.request
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from xldice.errors import CommandError
from xldice.hosts import web
from xldice.hosts.web import addin, downloads, runtime, site
from xldice.hosts.zips import zipped

URL = "https://example.org/dice/"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def builds(monkeypatch):
    """Each build gives other files. This lists the addresses that they were for."""
    made = []

    def build(url):
        made.append(url)
        return {"index.html": b"page", f"app-{len(made)}/page.js": b"script"}

    monkeypatch.setattr(site, "build", build)
    return made


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (URL, URL),
        (" HTTPS://Example.ORG/dice ", URL),
        ("example.org/dice/index.html", URL),
        ("https://localhost:3000", "https://localhost:3000/"),
        ('https://würfel.example/a b&"c', "https://xn--wrfel-kva.example/a%20b%26%22c/"),
    ],
)
def test_an_address_as_people_type_it(typed, read):
    assert addin.base_url(typed) == read


@pytest.mark.parametrize(
    "typed", ["", "http://example.org", "https://a b", "https://a:b@example.org", "example.org/#roll=d6", "a:port"]
)
def test_an_address_that_excel_cannot_use(typed):
    with pytest.raises(CommandError, match="address"):
        addin.base_url(typed)


def test_the_xml_manifest_names_only_resources_that_exist():
    files = addin.files(URL, "app")
    elements = list(ET.fromstring(files["manifest.xml"]).iter())
    defined = {each.get("id"): each.get("DefaultValue") for each in elements if each.get("DefaultValue")}
    assert {each.get("resid") for each in elements} == set(defined)
    assert defined["Namespace"] == "XLDICE"
    named = {each.get("DefaultValue") for each in elements if "//" in each.get("DefaultValue", "")}
    assert named <= {URL + name for name in [*files, "pane.html", "help.html"]}


def test_without_an_address_there_is_no_manifest():
    assert not [name for name in addin.files(None, "app") if "manifest" in name]


def test_the_browsers_part_of_the_package_stands_alone(tmp_path):
    archive = tmp_path / "xldice.zip"
    archive.write_bytes(zipped(runtime.package_files()))
    script = "from xldice.hosts.web import jobs; print(jobs.__file__, jobs.call('DICE_MEAN', ['2d6'])['rows'])"
    command = [sys.executable, "-c", f"import sys; sys.path.insert(0, sys.argv[1]); {script}", str(archive)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.startswith(str(archive)) and printed.endswith("[[7.0]]\n")


def test_it_imports_nothing_that_the_site_leaves_out():
    sources = b"\n".join(data for name, data in runtime.package_files().items() if name.endswith(".py")).decode()
    imported = set(re.findall(r"^ *(?:import|from) ([\w.]+)", sources, re.MULTILINE))
    assert "concurrent.futures" in imported
    assert not [name for name in imported if runtime.STDLIB_UNUSED.match(f"{name.replace('.', '/')}.py")]


def test_the_scripts_are_type_checked_against_the_packages_that_ship():
    pins = json.loads(Path(__file__).with_name("package.json").read_bytes())["devDependencies"]
    assert {downloads.PYODIDE.spec, downloads.CHART.spec} <= {f"{name}@{version}" for name, version in pins.items()}


def test_a_rebuild_removes_its_old_files_and_no_others(tmp_path, builds):
    folder = tmp_path / "new" / "site"
    web.write_site(folder)
    (folder / "CNAME").write_text("mine")
    web.write_site(folder, "example.org/dice")
    assert builds == [None, URL]
    assert {entry.name for entry in folder.iterdir()} == {"CNAME", "app-2", "index.html", "xldice-site.json"}


def test_a_record_cannot_name_files_outside_the_site(tmp_path, builds):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "xldice-site.json").write_text(json.dumps({"files": ["../notes.txt"]}))
    (tmp_path / "notes.txt").write_text("mine")
    web.write_site(tmp_path / "site")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_other_peoples_files_are_never_replaced(tmp_path, builds):
    (tmp_path / "index.html").write_text("mine")
    for out, cause in [(tmp_path, "did not write"), (tmp_path / "index.html", "is a file")]:
        with pytest.raises(CommandError, match=cause):
            web.write_site(out)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_serve_builds_only_when_it_must(builds, monkeypatch):
    folder = web.cached_site()
    web.cached_site()
    assert len(builds) == 1
    (folder / "index.html").unlink()
    web.cached_site()
    assert len(builds) == 2
    monkeypatch.setattr(runtime, "package_files", lambda: {"xldice/new.py": b""})
    web.cached_site()
    assert len(builds) == 3


def test_the_server_is_on_loopback_and_names_a_port_in_use(tmp_path):
    (tmp_path / "a.wasm").write_bytes(b"bytes")
    with web.serve(tmp_path, 0) as server:
        assert server.server_address[0] == "127.0.0.1"
        threading.Thread(target=server.handle_request, daemon=True).start()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{server.server_port}/a.wasm") as response:
            assert (response.headers["Content-Type"], response.read()) == ("application/wasm", b"bytes")
        with pytest.raises(CommandError, match="--port"):
            web.serve(tmp_path, server.server_port)


def test_missing_npm_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(CommandError, match=r"needs npm.*install Node\.js"):
        web.write_site(tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_a_download_is_used_only_with_its_pinned_hash(monkeypatch):
    package = downloads.Package("pip", "a==1", f"sha256-{base64.b64encode(hashlib.sha256(b'good').digest()).decode()}")
    arriving = [b"bad", b"good", b"good"]
    monkeypatch.setattr(downloads, "run", lambda job, command, to: Path(to, "a.whl").write_bytes(arriving.pop(0)))
    with pytest.raises(CommandError, match="pinned hash"):
        downloads.fetch(package)
    downloads.fetch(package).write_bytes(b"damaged in the cache")
    assert downloads.fetch(package).read_bytes() == downloads.fetch(package).read_bytes() == b"good"


def test_a_failed_download_quotes_the_cause(tmp_path):
    with pytest.raises(CommandError, match="cannot download it: ERROR: no network"):
        downloads.run("download it", [sys.executable, "-c", "exit('ERROR: no network')"], str(tmp_path))
