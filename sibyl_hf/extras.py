"""Import an optional dependency, or say how to install it."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs {error.name}, from the {extra!r} extra. In a clone, run: pip install '.[{extra}]'"
        ) from None
