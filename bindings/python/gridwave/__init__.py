"""Non-uniform fast Fourier transforms on NVIDIA GPUs and CPUs.

Every function takes arrays of NumPy, CuPy or PyTorch where they lie, works on the current stream,
and returns the kind of array that its data is.
"""

from . import radio
from ._coils import CompressedCoils, compress_coils, estimate_maps
from ._density import density_weights
from ._dft import dft, idft
from ._errors import ConvergenceWarning, DeviceError, MapsWarning, ToleranceWarning
from ._interrupts import progress
from ._laplace import LaplaceInfo, LaplacePlan, laplace
from ._library import gw_version as _version
from ._nufft import PlanInfo
from ._one_shot import clear_cache
from ._plan import Plan
from ._recon import Operator
from ._reconstruct import reconstruct
from ._solver import Solution
from ._temporal import TemporalResult, temporal
from ._transforms import type1, type2, type3

__version__: str = _version().decode()

__all__ = [
    "CompressedCoils",
    "ConvergenceWarning",
    "DeviceError",
    "LaplaceInfo",
    "LaplacePlan",
    "MapsWarning",
    "Operator",
    "Plan",
    "PlanInfo",
    "Solution",
    "TemporalResult",
    "ToleranceWarning",
    "clear_cache",
    "compress_coils",
    "density_weights",
    "dft",
    "estimate_maps",
    "idft",
    "laplace",
    "progress",
    "radio",
    "reconstruct",
    "temporal",
    "type1",
    "type2",
    "type3",
]
