"""Coil maps and coil compression, over gridwave/recon.h."""

from __future__ import annotations

import math
from collections.abc import Sequence
from ctypes import c_int, c_int64, c_void_p
from typing import TYPE_CHECKING, NamedTuple

from ._arrays import view
from ._errors import WARNING_MAPS, MapsWarning, message, warn
from ._handle import call
from ._library import OptionsIn, declare
from ._options import OperatorOptions, ResourceOptions, read_settings
from ._scan import SCAN, Scan
from ._trajectory import Trajectory
from ._values import integer
from ._view import Array

if TYPE_CHECKING:
    from typing_extensions import Unpack

gw_estimate_maps = declare("gw_estimate_maps", *SCAN, c_int64, c_void_p, c_void_p, OptionsIn)
gw_compress_coils = declare(
    "gw_compress_coils", c_int, c_int64, c_int64, c_int64, c_void_p, c_void_p, c_void_p, OptionsIn
)


class CompressedCoils(NamedTuple):
    """The result of `compress_coils`."""

    samples: Array  #: (kept, ...)
    matrix: Array  #: (kept, coils), which takes the given samples, or their maps, to the new ones


def estimate_maps(
    points: Array,
    samples: Array,
    modes: int | Sequence[int],
    *,
    weights: Array = None,
    **options: Unpack[OperatorOptions],
) -> Array:
    """A sensitivity map for each coil, by ESPIRiT, from the samples near the origin.

    A pixel's squared magnitudes sum to 1 over the coils. Points that leave gaps near the origin
    give a `MapsWarning`.

    Args:
        points, modes: As for the `Operator` that will take the maps, and so are the options.
        samples: One set, with the coils first. The result is (coils, *modes), and has their
            precision, library and device.
        weights: Only says which points are left out: those where it is 0.

    >>> points = np.random.default_rng(0).uniform(-np.pi, np.pi, (400, 2))
    >>> samples = type2(points, np.ones((3, 8, 8)))
    >>> estimate_maps(points, samples, (8, 8)).shape
    (3, 8, 8)
    """
    where, given = Trajectory(points, modes, None, options), view(samples, "samples", options)
    batch, coils = where.batch_and_coils(given)
    if batch:
        raise ValueError(f"samples has shape {given.shape}; it must have one axis of coils first")
    precision = given.precision
    scan = Scan(where, precision, options, weights=weights)
    given = given.untracked().packed(precision.complex)
    arrays = [given, *scan.arrays]
    settings = read_settings(options, OperatorOptions, arrays, where.dim)
    maps = given.empty((coils, *where.modes), precision.complex)
    arguments = (*scan.arguments(settings), coils, given.address, maps.address)
    if call(settings, arrays, gw_estimate_maps, *arguments, settings.native()) == WARNING_MAPS:
        warn(message(), MapsWarning)
    return maps.result(maps.array)


def compress_coils(
    samples: Array, kept: int, **options: Unpack[ResourceOptions]
) -> CompressedCoils:
    """The `kept` orthonormal mixtures of the coils that hold the most, strongest first.

    The samples are (coils, ...), and the results have their precision, library and device. Samples
    that are not finite do not count, and stay so. The options are `device`, `threads` and
    `memory_limit`, as for `type1`.

    >>> samples, matrix = compress_coils(np.outer([3, 4], np.ones(7)), 1)
    >>> samples.shape, abs(matrix).round(6)
    ((1, 7), array([[0.6, 0.8]]))
    """
    given = view(samples, "samples", options).untracked()
    if given.shape[:1] in ((), (0,)):
        raise ValueError(f"samples has shape {given.shape}; it must have an axis of coils first")
    precision, coils, each = given.precision, given.shape[0], given.shape[1:]
    kept = integer("kept", kept, 1, coils)
    settings = read_settings(options, ResourceOptions, [given])
    given = given.packed(precision.complex)
    results = [given.empty((kept, *rest), precision.complex) for rest in (each, (coils,))]
    sizes = (precision.code, math.prod(each), coils, kept)
    addresses = (array.address for array in (given, *results))
    call(settings, [given], gw_compress_coils, *sizes, *addresses, settings.native())
    return CompressedCoils(*(given.result(result.array) for result in results))
