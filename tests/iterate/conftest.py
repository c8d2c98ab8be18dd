from tests.regress.conftest import project

__all__ = ["project"]
