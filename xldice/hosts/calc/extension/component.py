"""The UNO objects that LibreOffice creates: the add-in, and the job that meets each opened document."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uno
import unohelper
from com.sun.star.lang import Locale, XServiceInfo, XServiceName
from com.sun.star.sheet import LocalizedName, XAddIn, XCompatibilityNames
from com.sun.star.task import XJob

from . import documents, names, opening
from .blanks import Blanks
from .cautions import Cautions
from .link import Link
from .recent import Recent
from .resending import Call, Resender
from .session import Session
from .tables import Tables
from .volatile import Volatiles

XFunctions: Any = uno.getClass(names.INTERFACE)
_SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text(encoding="utf-8"))
_FUNCTIONS = _SETTINGS["functions"]
_SESSION = Session(Link(_SETTINGS["command"], _SETTINGS["patience"]), documents.warn_soon)
_RECENT = Recent()
_BLANKS = Blanks()
_CAUTIONS = Cautions()
_RESENDER = Resender()
_VOLATILES = Volatiles(_SESSION, _RESENDER)
_UNSEEDED: set[str] = set()
_ENGLISH = Locale("en", "US", "")
_SERVICES = (names.SERVICE, "com.sun.star.sheet.AddIn")


class AddIn(unohelper.Base, XFunctions, XAddIn, XCompatibilityNames, XServiceName, XServiceInfo):
    """Its worksheet functions are added below, from the settings."""

    def __init__(self, context: Any) -> None:
        self._locale = _ENGLISH

    def getServiceName(self) -> str:
        return names.SERVICE

    def getImplementationName(self) -> str:
        return names.SERVICE

    def getSupportedServiceNames(self) -> tuple[str, ...]:
        return _SERVICES

    def supportsService(self, service: str) -> bool:
        return service in _SERVICES

    def setLocale(self, locale: Any) -> None:
        self._locale = locale

    def getLocale(self) -> Any:
        return self._locale

    def getProgrammaticFuntionName(self, name: str) -> str:  # The misspelling is LibreOffice's.
        return name

    def getDisplayFunctionName(self, name: str) -> str:
        return name

    def getFunctionDescription(self, name: str) -> str:
        return str(_FUNCTIONS[name]["summary"])

    def getDisplayArgumentName(self, name: str, position: int) -> str:
        return str(_FUNCTIONS[name]["parameters"][position]["name"])

    def getArgumentDescription(self, name: str, position: int) -> str:
        return str(_FUNCTIONS[name]["parameters"][position]["help"])

    def getProgrammaticCategoryName(self, name: str) -> str:
        return "Add-In"

    def getDisplayCategoryName(self, name: str) -> str:
        return "Add-In"

    def getCompatibilityNames(self, name: str) -> tuple[Any, ...]:
        return (LocalizedName(_ENGLISH, name),)


def _method(name: str) -> Callable[..., Any]:
    seed = _FUNCTIONS[name]["seed"]

    def steady(self: AddIn, *arguments: Any) -> Any:
        if seed is not None and arguments[seed] in (None, ""):
            _UNSEEDED.add(name)
        call = Call.of(name, arguments, seed) if _FUNCTIONS[name]["text"] else None
        if call and (table := _RESENDER.repeated(call)):
            return table
        reply = _RECENT.replay(name, arguments) or _SESSION.answer(name, arguments)
        _CAUTIONS.note(_RECENT.note(name, arguments, reply))
        _BLANKS.note(name, arguments)
        _VOLATILES.refresh_soon()
        if call is None:
            return reply.rows
        # Where the function gives tables, one of one cell stays a table, which INDEX and ROWS need.
        if _FUNCTIONS[name]["sweeps"] and len(reply.rows) == len(reply.rows[0]) == 1:
            return reply.rows[0][0]
        return _RESENDER.table(call, reply)

    def volatile(self: AddIn, *arguments: Any) -> Any:
        result = _VOLATILES.result(name, arguments)
        _RECENT.note(name, arguments, result.reply)
        return result

    return volatile if _FUNCTIONS[name]["volatile"] else steady


for _name in _FUNCTIONS:
    setattr(AddIn, _name, _method(_name))


class Opened(unohelper.Base, XJob):
    def __init__(self, context: Any) -> None:
        pass

    def execute(self, arguments: Any) -> None:
        environment = next(each.Value for each in arguments if each.Name == "Environment")
        document = next((each.Value for each in environment if each.Name == "Model"), None)
        if document is not None and document.supportsService("com.sun.star.sheet.SpreadsheetDocument"):
            self.meet(document)

    def meet(self, document: Any) -> None:
        formulas = [each for sheet in document.Sheets for each in documents.our_formulas(sheet, _FUNCTIONS)]
        opening.prepare(document, formulas, _FUNCTIONS, _UNSEEDED)
        tables = Tables(document, _FUNCTIONS, _RECENT, _RESENDER)
        if formulas:
            with opening.unnoticed(document):
                tables.opened(formulas)
        _CAUTIONS.opened(document)
        document.addChangesListener(_BLANKS)


IMPLEMENTATIONS = unohelper.ImplementationHelper()
IMPLEMENTATIONS.addImplementation(AddIn, names.SERVICE, _SERVICES)
IMPLEMENTATIONS.addImplementation(Opened, names.JOB, ("com.sun.star.task.Job",))
