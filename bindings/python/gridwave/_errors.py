"""The library's statuses as exceptions and warnings."""

from __future__ import annotations

import inspect
import warnings

from ._library import gw_message


class DeviceError(RuntimeError):
    """A GPU was asked for and cannot be used, or CUDA or an FFT library failed."""


class ToleranceWarning(RuntimeWarning):
    """The tolerance that was asked for is out of reach."""


class ConvergenceWarning(RuntimeWarning):
    """A solver stopped short of its tolerance."""


class MapsWarning(RuntimeWarning):
    """Estimated coil maps are likely wrong, as the points leave gaps near the origin."""


WARNING_TOLERANCE, WARNING_CONVERGENCE, WARNING_MAPS = 1, 2, 4
ERROR_ARGUMENT, ERROR_NO_GPU = -1, -5
_EXCEPTIONS = {
    -1: ValueError,
    -2: ValueError,
    -3: RuntimeError,
    -4: MemoryError,
    -7: RuntimeError,  # these two come from another rank
    -8: RuntimeError,
}


def message() -> str:
    return str(gw_message(), errors="replace")


def exception_for(status: int) -> type[Exception]:
    return _EXCEPTIONS.get(status, DeviceError)


def check(status: int) -> int:
    """Raise an error, and pass any other status on."""
    if status < 0:
        raise exception_for(status)(message())
    return status


def warn(text: str, category: type[Warning]) -> None:
    """Warn at the line that called into the package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == "gridwave":
        level, frame = level + 1, frame.f_back
    warnings.warn(text, category, stacklevel=level)
