"""The options and the result of the solver in gridwave/recon.h, and a call of it."""

from __future__ import annotations

import math
from collections.abc import Callable
from ctypes import POINTER, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Literal, NamedTuple

import numpy as np

from ._arrays import Options, view
from ._errors import (
    WARNING_CONVERGENCE,
    WARNING_MAPS,
    ConvergenceWarning,
    MapsWarning,
    message,
    warn,
)
from ._library import Sized
from ._solver_callbacks import (
    NativeProgress,
    NativeProximal,
    Progress,
    Proximal,
    native_progress,
    native_proximal,
)
from ._values import choice, integer, number, positive
from ._view import Array, Shape, View

Form = Literal["auto", "direct", "toeplitz"]

FORMS = {"auto": 0, "direct": 1, "toeplitz": 2}
_ENDINGS = {0: "done", 1: "done", 2: "not_converged", 3: "cancelled", 4: "done"}  # by gw_status
_DEFAULT_ITERATIONS = 100


class gw_solver_options(Sized):
    _fields_ = (
        ("size", c_size_t),
        ("tolerance", c_double),
        ("iterations", c_int),
        ("form", c_int),
        ("regularization", c_double),
        ("warm_start", c_int),
        ("history", c_void_p),
        ("progress", NativeProgress),
        ("progress_state", c_void_p),
        ("sum", c_void_p),
        ("sum_state", c_void_p),
        ("batch", c_int64),
        ("total_variation", c_double),
        ("temporal_variation", c_double),
        ("wavelets", c_double),
        ("proximal", NativeProximal),
        ("proximal_state", c_void_p),
        ("usual_penalties", c_int),
    )


class gw_solver_info(Sized):
    _fields_ = (("size", c_size_t), ("iterations", c_int), ("form", c_int), ("residual", c_double))


SOLVER = (POINTER(gw_solver_options), POINTER(gw_solver_info))  # the parameters after the image


class Solution(NamedTuple):
    """The result of `Operator.solve` and of `reconstruct`.

    Of a batch, it has the most iterations and the largest residual. The history then has the
    batch's axes first, and NaN after each problem's last iteration.
    """

    image: Array
    status: str  #: "done", "not_converged" or "cancelled"
    iterations: int
    residual: float  #: relative: of the normal equations or, with a penalty, the image's change
    history: Array  #: the residual after each iteration, in NumPy
    form: str  #: "direct" or "toeplitz"


class Solver:
    """The keywords of `Operator.solve`, for one call."""

    def __init__(
        self,
        *,
        tolerance: float | None,
        iterations: int | None,
        form: Form,
        start: Array,
        progress: Progress | None,
        proximal: Proximal | None,
        **penalties: float | None,
    ) -> None:
        """With no `proximal`, and None for every other penalty, the solver takes its usual ones."""
        given = {name: weight for name, weight in penalties.items() if weight is not None}
        self._start, self._progress, self._proximal = start, progress, proximal
        self._native = gw_solver_options(
            tolerance=0 if tolerance is None else positive("tolerance", tolerance),
            iterations=0 if iterations is None else integer("iterations", iterations),
            form=choice("form", form, FORMS),
            warm_start=start is not None,
            usual_penalties=proximal is None and not given,
            **{name: number(name, weight) for name, weight in given.items()},
        )

    def solve(
        self, run: Callable[..., int], samples: View, batch: Shape, shape: Shape, options: Options
    ) -> Solution:
        """`run(image, native options, info)` calls the library on the packed `samples`."""
        native, info, status = self._native, gw_solver_info(form=FORMS["direct"]), 0
        history = np.empty((*batch, native.iterations or _DEFAULT_ITERATIONS))
        if batch:
            history.fill(np.nan)
        native.history, native.batch = history.ctypes.data, math.prod(batch)

        image = result = self._first_image(samples, batch + shape, options)
        if self._proximal is not None and not result.is_like(samples):
            image = samples.empty(result.shape, result.dtype)  # the kind that `proximal` takes
            image.assign(result)
        native.proximal = native_proximal(self._proximal, image, shape, options)
        if native.batch:  # C takes a batch of 0 for 1
            with native_progress(self._progress) as native.progress:
                status = run(image, native, info)
                if status == WARNING_CONVERGENCE:
                    warn(message(), ConvergenceWarning)
                if status == WARNING_MAPS:
                    warn(message(), MapsWarning)
        if image is not result:
            result.assign(image)
        return Solution(
            result.result(result.array),
            _ENDINGS[status],
            info.iterations,
            info.residual,
            history[..., : info.iterations],
            list(FORMS)[info.form],
        )

    def _first_image(self, samples: View, shape: Shape, options: Options) -> View:
        if self._start is None:
            image = samples.empty(shape, samples.dtype)
            if self._native.batch > 1:  # once cancelled, it does not write its later images
                image.clear()
            return image
        given = view(self._start, "start", options).exactly(shape, samples.dtype)
        return given.like(given.convert(samples.dtype))
