from tests.calc.conftest import running  # noqa: F401
