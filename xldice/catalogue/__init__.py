"""Every worksheet function, declared once. A host needs only `FUNCTIONS` and `reply`."""

from xldice.catalogue import functions
from xldice.catalogue.call import Reply, answer, reply
from xldice.catalogue.declaration import FUNCTIONS, Example, Function, Parameter

__all__ = ["FUNCTIONS", "Example", "Function", "Parameter", "Reply", "answer", "functions", "reply"]
