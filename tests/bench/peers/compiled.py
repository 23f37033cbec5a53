"""Tessera's own arithmetic, written for PyTorch and compiled with torch.compile."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from harness import Array, Job, Timing, time_gpu

DEVICE = "cuda"
FACES = ((0, -1), (0, 1), (-1, 0), (1, 0))
DEGREE = 4


def time_torch(data: Array, work: Callable[[Array], Array]) -> tuple[Timing, str]:
    """The faster of calling `work` and replaying it as a CUDA graph, which saves the cost of launching."""
    host = torch.from_numpy(data)
    card = host.to(DEVICE)

    def timed(run: Callable[[Array], Array]) -> Timing:
        return time_gpu(
            lambda: card.copy_(host), run, lambda out: out.cpu().numpy(), lambda _: torch.cuda.synchronize()
        )

    def replay(_: Array) -> Array:
        graph.replay()
        return result

    called = timed(work)
    try:
        graph: Any = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = work(card)
        replayed = timed(replay)
    except RuntimeError as error:
        return called, f"no CUDA graph ({str(error).splitlines()[0]})"
    return (replayed, "as a CUDA graph") if replayed.compute_ms < called.compute_ms else (called, "no CUDA graph")


def shifted(image: Array, y: int, x: int, stride: int = 1) -> Array:
    """Each pixel's neighbour, or NaN outside the image."""
    height, width = image.shape
    padded = torch.nn.functional.pad(image, (1, 1, 1, 1), value=float("nan"))
    return padded[1 + y : 1 + y + height : stride, 1 + x : 1 + x + width : stride]


def blend(image: Array, share: float) -> tuple[Array, Array]:
    """The mean and spread with which a pixel and its neighbours lie at (mean - v)^2 + spread from a centre v."""
    steps = [shifted(image, y, x) - image for y, x in FACES]
    each: Array = share / sum(step.isfinite().float() for step in steps)
    steps = [torch.where(step.isnan(), 0, step) for step in steps]
    shift = each * sum(steps)
    return image + shift, (each * sum(step * step for step in steps) - shift * shift).clamp(min=1e-12)


def memberships(mean: Array, spread: Array, centres: Array) -> list[Array]:
    """One tensor for each class, so that the compiler can keep them all in registers."""
    closeness = [1 / ((mean - centre) ** 2 + spread) for centre in centres.unbind()]
    scale = 1 / sum(closeness)
    return [one * scale for one in closeness]


def bcfcm_iteration(job: Job) -> dict[str, Any]:
    pixels = job.image().voxels[0].astype(np.float32)
    pixels /= pixels.max()
    classes, alpha, iterations = int(job.number("classes", 7)), job.number("neighbour-weight", 0.2), 20
    stride = max(1, round((pixels.size / 100_000) ** 0.5))

    # What no iteration changes: products of Legendre polynomials on the lattice, the log image there, and ones.
    down, across = (np.polynomial.legendre.legvander(np.linspace(-1, 1, side), DEGREE).T for side in pixels.shape)
    powers = np.array([(b, a) for b in range(DEGREE + 1) for a in range(DEGREE + 1 - b)][1:])
    terms = len(powers)
    products = [np.outer(down[b, ::stride], across[a, ::stride]).ravel() for b, a in powers]
    lattice = pixels[::stride, ::stride].ravel()
    design, along_y, along_x, penalty, first_centres = (
        torch.tensor(np.ascontiguousarray(array), dtype=torch.float32, device=DEVICE)
        for array in (
            [*products, np.log(np.maximum(lattice, 1e-6)), np.ones(lattice.size)],
            down[powers[:, 0], None] * (powers[:, 1, None] == np.arange(DEGREE + 1))[..., None],
            across,
            np.diag(1e-4 * (powers.sum(axis=1) - 1) ** 2 + 1e-6),
            np.quantile(lattice, np.linspace(0.10, 0.85, classes)),
        )
    )
    term_means = design[:terms].mean(1)

    def step(observed: Array, image: Array, centres: Array) -> tuple[Array, Array]:
        mean, spread = blend(image, alpha / (1 + alpha))
        weights = [one * one for one in memberships(mean, spread, centres)]
        next_centres = torch.stack([(weight * mean).sum() / weight.sum() for weight in weights])

        near = (torch.stack([shifted(part, y, x, stride) for y, x in ((0, 0), *FACES)]) for part in (mean, spread))
        shares = torch.stack(memberships(next(near), next(near), centres)).nan_to_num().flatten(2)
        root = shares[:, 0] * shares[:, 1:].mean(1) ** 4 * (centres / centres.max())[:, None]
        fit = root * root * (image[::stride, ::stride].flatten() > 0)
        moments = (torch.cat([fit.sum(0) * design, fit]) @ design.T).double()
        whole, by_class = moments[: terms + 2], moments[terms + 2 :]
        normal = whole - by_class.T @ (by_class / by_class[:, -1:].clamp(min=1e-30))
        lower = torch.linalg.cholesky_ex(normal[:terms, :terms] + whole[-1, -1] * penalty)[0]
        half = torch.linalg.solve_triangular(lower, normal[:terms, terms : terms + 1], upper=False)
        field = torch.linalg.solve_triangular(lower.T, half, upper=True)[:, 0].float()

        rows = (field[:, None, None] * along_y).sum(0)
        bias = sum(rows[a, :, None] * along_x[a] for a in range(DEGREE + 1)) - (field * term_means).sum()
        return observed * torch.exp(-bias.clamp(-4, 4)), next_centres

    compiled = torch.compile(step, fullgraph=True, dynamic=False)

    def iterate(observed: Array) -> Array:
        image, centres = observed.clone(), first_centres
        for _ in range(iterations):
            image, centres = compiled(observed, image, centres)
        return centres

    timing, how = time_torch(pixels, iterate)
    timing.compute_ms = timing.total_ms = timing.compute_ms / iterations
    centres = " ".join(f"{centre:.1f}" for centre in timing.result * job.image().voxels.max())
    note = f"one iteration with the field's fit, but no convergence test and no transfers; {how}"
    return timing.row(f"centres {centres} after {iterations} iterations", note)


def texture(job: Job) -> dict[str, Any]:
    frames = job.image().samples[:, 0, ..., 0]
    side, step = int(job.number("window", 32)), int(job.number("displacement", 3))
    count, height, width = frames.shape
    bins = torch.arange(511, dtype=torch.int32, device=DEVICE)

    def histograms(values: Array) -> Array:
        empty = values.new_zeros((*values.shape[:2], 511))
        return empty.scatter_add(2, values.long(), torch.ones_like(values))

    def features(levels: Array) -> Array:
        windows = levels.int().reshape(count, height // side, side, width // side, side).transpose(2, 3)
        first, second = (
            part.reshape(count, -1, side * (side - step)) for part in (windows[..., :-step], windows[..., step:])
        )
        sums, differences = histograms(first + second), histograms(255 + first - second)
        energy = (sums * sums).sum(2) * (differences * differences).sum(2)
        return torch.stack([energy, ((bins - 255) ** 2 * differences).sum(2), (bins * sums).sum(2)]).sum(2)

    timing, how = time_torch(frames, torch.compile(features, fullgraph=True, dynamic=False))
    quality = f"highest mean in frame {timing.result[2].argmax() + 1} of {count}"
    return timing.row(quality, f"energy, contrast and mean of whole frames; {how}")
