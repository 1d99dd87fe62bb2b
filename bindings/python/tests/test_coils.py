"""Coil maps, coil compression, and the one call that supplies what is left out."""

import numpy as np
import pytest
from support import assert_close, direct_type2, random_complex

import gridwave

MODES = (16, 16)


class Radial:
    """A blob, seen through three smooth maps whose squared magnitudes sum to 1."""

    def __init__(self):
        x, y = np.meshgrid(*[np.arange(-8, 8) / 8] * 2, indexing="ij")
        self.image = np.exp(-4 * (x**2 + 1.5 * y**2))
        maps = np.stack([1 + 0.4 * x, (1 + 0.4 * y) * np.exp(0.5j * x), 1j - 0.3 * (x + y)])
        self.maps = maps / np.linalg.norm(maps, axis=0)
        angles = np.pi * np.arange(30) / 30
        self.points = np.outer(np.exp(1j * angles), np.linspace(-np.pi, np.pi, 32, endpoint=False))
        rows = np.c_[self.points.real.ravel(), self.points.imag.ravel()]
        self.samples = direct_type2(rows, self.maps * self.image).reshape(3, 30, 32)


@pytest.fixture(scope="module")
def radial():
    return Radial()


@pytest.mark.parametrize("form", ["shaped", "flat and single", "padded"])
def test_estimate_maps(place, radial, form):
    samples, weights = radial.samples.copy(), None
    if form == "flat and single":
        samples = samples.reshape(3, -1).astype(np.complex64)
    if form == "padded":
        samples[:, 7], weights = np.nan, place.put(np.arange(30)[:, None] != 7)
    points, given = place.put(radial.points), place.put(samples)
    maps = place.get(gridwave.estimate_maps(points, given, MODES, weights=weights, **place.options))
    assert (maps.shape, maps.dtype) == (radial.maps.shape, samples.dtype)
    agreement = abs((maps.conj() * radial.maps).sum(0))  # a pixel's phase is free
    assert agreement[radial.image > 0.1].min() > 0.99


def test_maps_without_the_centre(place, radial):
    given = place.put(radial.points), place.put(radial.samples), MODES
    weights = place.put(abs(radial.points) > 1)
    with pytest.warns(gridwave.MapsWarning, match="centre of k-space"):
        gridwave.estimate_maps(*given, weights=weights, **place.options)
    with pytest.warns(gridwave.MapsWarning, match="centre of k-space"):
        assert gridwave.reconstruct(*given, weights=weights, **place.options).status == "done"


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_compress_coils(place, rng, dtype):
    samples = (np.arange(1, 6)[:, None, None] * random_complex(rng, 5, 6, 7)).astype(dtype)
    result = gridwave.compress_coils(place.put(samples), 2, **place.options)
    compressed, matrix = place.get(result.samples), place.get(result.matrix)
    assert compressed.dtype == matrix.dtype == dtype
    assert_close(compressed, np.tensordot(matrix, samples, 1), 1e-5)
    strongest = np.linalg.svd(samples.reshape(5, -1))[0][:, :2]
    assert_close(abs(matrix @ strongest), np.eye(2), 1e-4)


def test_reconstruct_supplies_weights_and_maps(place, radial):
    points, samples = place.put(radial.points), place.put(radial.samples.astype(np.complex64))
    solution = gridwave.reconstruct(points, samples, MODES, **place.options)
    assert isinstance(solution, gridwave.Solution)
    assert (solution.status, place.get(solution.image).dtype) == ("done", np.complex64)
    assert_close(abs(place.get(solution.image)), radial.image, 0.05)


def test_a_weight_of_zero_is_no_penalty(radial):
    options = {"maps": radial.maps, "iterations": 5, "device": "cpu"}
    weights = gridwave.density_weights(radial.points, MODES, device="cpu")
    operator = gridwave.Operator(
        radial.points, MODES, maps=radial.maps, weights=weights, device="cpu"
    )
    expected = operator.solve(radial.samples, iterations=5).image
    found = gridwave.reconstruct(radial.points, radial.samples, MODES, wavelets=0, **options)
    assert_close(found.image, expected, 1e-3)


def test_reconstruct_from_one_coil(place, radial):
    points, options = place.put(radial.points), {"regularization": 1e-3, **place.options}
    for samples in radial.samples[0], radial.samples[:1], radial.samples[0].ravel():
        image = gridwave.reconstruct(points, place.put(samples), MODES, **options).image
        place.check(image, radial.maps[0] * radial.image, 0.02)


def test_reconstruct_warns(place, radial):
    arguments = (place.put(radial.points), place.put(radial.samples[0]), MODES)
    options = {"iterations": 2, "precision": "single", **place.options}
    with pytest.warns(gridwave.ConvergenceWarning):
        solution = gridwave.reconstruct(*arguments, tolerance=1e-9, **options)
    assert solution.status == "not_converged"
    with pytest.warns(gridwave.ToleranceWarning):
        solution = gridwave.reconstruct(*arguments, operator_tolerance=1e-12, **options)
    assert solution.status == "done"


def test_refusals(radial):
    points, samples, cpu = radial.points, radial.samples, {"device": "cpu"}
    for use, cause in [
        (lambda: gridwave.estimate_maps(points, samples[None], MODES, **cpu), "one axis of coils"),
        (lambda: gridwave.estimate_maps(points, samples.T, MODES, **cpu), r"\(..., 30, 32\) or"),
        (lambda: gridwave.estimate_maps(points, samples[:0], MODES, **cpu), "0 coils"),
        (lambda: gridwave.compress_coils(samples, 4, **cpu), "kept is 4"),
        (lambda: gridwave.compress_coils(1.0, 1, **cpu), "axis of coils"),
        (lambda: gridwave.reconstruct(points, samples[:0], MODES, **cpu), "coils is 0"),
        (
            lambda: gridwave.reconstruct(points, samples, MODES, maps=radial.maps[:2], **cpu),
            r"maps has shape \(2, 16, 16\); it must be \(3, 16, 16\)",
        ),
    ]:
        with pytest.raises(ValueError, match=cause):
            use()
