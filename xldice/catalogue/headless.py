"""A worksheet function as a Python function."""

import inspect
from collections.abc import Callable

from xldice.catalogue.call import call
from xldice.catalogue.declaration import Function, Result
from xldice.errors import BadValue


def python_function(function: Function) -> Callable[..., Result]:
    signature = inspect.Signature(
        [
            inspect.Parameter(parameter.name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None)
            for parameter in function.parameters
        ]
    )

    def headless(*arguments: object, **named: object) -> Result:
        if named:
            try:
                bound = signature.bind(*arguments, **named)
            except TypeError as mistake:
                raise BadValue(f"{mistake}: write {function.usage}") from None
            bound.apply_defaults()
            arguments = bound.args
        return call(function, arguments)[0]

    headless.__name__ = headless.__qualname__ = function.name
    headless.__module__ = "xldice"
    headless.__doc__ = "\n\n".join(filter(None, [function.usage, function.summary, function.details]))
    headless.__dict__["__signature__"] = signature
    return headless
