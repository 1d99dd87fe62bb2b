"""Prints the time that the package adds to a plan's execute, for each array library found.

It is the time of Plan.execute on a tiny problem, less that of gw_plan_execute called through bare
ctypes on the same plan. It covers the checks, allocating the result and finding the stream.
The whole times of two tiny one-shot calls follow it.
"""

import importlib.util
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import gridwave
from gridwave._arrays import view
from gridwave._library import gw_plan_execute


def microseconds(call: Callable[[], object], finish: Callable[[], object]) -> float:
    """The median of short bursts, which never fill the GPU's queue."""
    bursts = []
    for _ in range(200):
        finish()
        start = time.perf_counter()
        for _ in range(20):
            call()
        bursts.append((time.perf_counter() - start) / 20)
    return 1e6 * float(np.median(bursts))


def measure(label: str, put: Callable[[Any], Any], device: str) -> None:
    plan = gridwave.Plan(1, put(np.zeros((10, 2))), 8, device=device, threads=1)
    c = put(np.ones(10, complex))
    out = plan.execute(c)
    arguments = (plan._pointer, 1, view(c, "c").address, view(out, "out").address)

    def finish() -> complex:
        return complex(out[0, 0])

    bare = microseconds(lambda: gw_plan_execute(*arguments), finish)
    fresh = microseconds(lambda: plan.execute(c), finish) - bare
    reused = microseconds(lambda: plan.execute(c, out=out), finish) - bare
    print(f"{label:14} C {bare:5.1f} us, Python adds {fresh:5.1f} us, or {reused:5.1f} us with out")
    x = put(np.zeros((10, 2)))
    type1 = microseconds(lambda: gridwave.type1(x, c, 8, device=device, threads=1), finish)
    dft = microseconds(lambda: gridwave.dft(c, device=device, threads=1), finish)
    print(f"{'':14} type1 takes {type1:5.1f} us, and dft {dft:5.1f} us")


measure("NumPy", np.asarray, "cpu")
if importlib.util.find_spec("cupy"):
    import cupy

    measure("CuPy", cupy.asarray, "gpu")
if importlib.util.find_spec("torch"):
    import torch

    measure("PyTorch, CPU", torch.as_tensor, "cpu")
    if torch.cuda.is_available():
        measure("PyTorch, GPU", lambda array: torch.as_tensor(array, device="cuda"), "gpu")
