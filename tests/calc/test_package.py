"""The extension file, and the parts of it that need no Calc."""

import ast
import io
import json
import sys
import zipfile

import pytest

from xldice.catalogue import FUNCTIONS
from xldice.hosts import calc
from xldice.hosts.calc import package, worker
from xldice.hosts.calc.extension import names, protocol

OURS = {"DICE", "DICE_MEAN"}


def test_the_file_is_reproducible_and_bound_to_this_python():
    assert calc.build() == calc.build()
    settings = json.loads(zipfile.ZipFile(io.BytesIO(calc.build())).read(package.SETTINGS))
    assert settings["command"][0] == sys.executable
    assert list(settings["functions"]) == list(FUNCTIONS)


def test_its_code_needs_only_the_python_that_libreoffice_brings():
    sources = {path: data for path, data in package.files().items() if path.endswith(".py")}
    assert len(sources) > 5
    for path, source in sources.items():
        nodes = list(ast.walk(ast.parse(source, feature_version=(3, 8))))
        imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        imported += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        others = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names
        assert others <= {"uno", "unohelper", "com", "xldice_calc"}, path


@pytest.mark.parametrize(
    ("formula", "bound", "sole"),
    [
        ("=dice(2;6)", "=org.xldice.DICE(2;6)", "DICE"),
        ('=+DICE_MEAN ("(d6")', '=+org.xldice.DICE_MEAN ("(d6")', "DICE_MEAN"),
        ("=dice_mean(dice(2;6))", "=org.xldice.DICE_MEAN(org.xldice.DICE(2;6))", "DICE_MEAN"),
        ("=ORG.XLDICE.DICE(1;2)+_xldudf_dice(1;2)", "=org.xldice.DICE(1;2)+org.xldice.DICE(1;2)", None),
        ("=_xldudf_xldice_dice(1;2)", "=org.xldice.DICE(1;2)", "DICE"),
        ("=_xludf.dice_mean(A1)", "=org.xldice.DICE_MEAN(A1)", "DICE_MEAN"),
        ("='file:///C:/Zo%C3%AB%20(2)/xldice.xlam'#DICE(1;2)", "=org.xldice.DICE(1;2)", "DICE"),
        ("=_xldudf_other_dice(1;2)", None, None),
        ("=SUM(dice(2;6))", "=SUM(org.xldice.DICE(2;6))", None),
        ('="a ""dice(" & $\'dice(1)\'.A1 & my_dice(1) & other.dice(1) & dice', None, None),
    ],
)
def test_our_calls_are_found_and_nothing_else(formula, bound, sole):
    assert names.bound(formula, OURS) == (bound or formula)
    assert names.sole_call(formula, OURS) == sole


def test_a_calls_arguments_are_told_apart():
    calls = names.unguarded_calls("=1+DICE_MEAN(\"a;b)\"; {1;2|3;4};;SUM(A1;A2);$'x;y'.B1)", OURS)
    assert list(calls) == [("DICE_MEAN", ['"a;b)"', "{1;2|3;4}", "", "SUM(A1;A2)", "$'x;y'.B1"])]


@pytest.mark.parametrize("name", protocol.CODES)
def test_an_error_value_passes_through_the_worker(name):
    reply = worker.reply(protocol.call_line("DICE", [protocol.error_value(name), 6.0], []))
    assert json.loads(reply) == [[[{"error": name}]], []]


def test_the_extension_of_the_first_release_still_gets_rows_alone():
    assert json.loads(worker.reply(b'["DICE", [1.0, 2.0], []]\n')) == [[1, 0.5], [2, 0.5]]
