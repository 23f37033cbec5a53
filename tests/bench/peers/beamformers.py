"""Delay-and-sum on the GPU with mach and vbeam, of the size of Tessera's sweep and pictures of 11 plane waves.

Both get random IQ data, linear interpolation and a flat aperture, so their sweeps have the same mean magnitude.
Tessera's time also covers making the signal analytic; in a sweep the coherence factor and the texture features, and in
a picture its levels in dB.
"""

from typing import Any, NamedTuple

import numpy as np

from harness import Array, Job, Timing, time_gpu

ELEMENTS, SAMPLES, ROWS, FRAMES = 128, 1100, 343, 31
PITCH, RATE, CARRIER, START, NOMINAL = 0.3e-3, 20e6, 5e6, 5e-6, 1540.0
ANGLES = np.radians(np.linspace(-8, 8, 11))
SPEEDS = range(1400, 1701, 10)
COLUMNS = (np.arange(2 * ELEMENTS - 1) - (ELEMENTS - 1)) * PITCH / 2
DEPTHS = START * NOMINAL / 2 + np.arange(ROWS) * 0.4 * NOMINAL / CARRIER
PROBE = np.outer(COLUMNS[::2], [1, 0, 0]).astype(np.float32)


class Trial(NamedTuple):
    speed: float
    depths: Array
    angles: Array
    f_number: float


def trial(job: Job, speed: float) -> Trial:
    """A row is a time of flight, so it deepens with the speed while the same elements serve it."""
    stretch = speed / NOMINAL
    return Trial(float(speed), DEPTHS * stretch, np.arcsin(np.sin(ANGLES) * stretch), f_number(job) * stretch)


def f_number(job: Job) -> float:
    return job.number("f-number", 1.5)


def echoes(frames: int) -> Array:
    """By wave, element, sample and frame."""
    shape = (len(ANGLES), ELEMENTS, SAMPLES, 2 * frames)
    return np.random.default_rng(1).standard_normal(shape, np.float32).view(np.complex64)


def report(job: Job, timing: Timing, note: str, pictures: int = len(SPEEDS)) -> dict[str, Any]:
    inside = np.abs(COLUMNS[:, None] - COLUMNS[::2]) <= DEPTHS[:, None, None] / (2 * f_number(job))
    rate = np.count_nonzero(inside) * len(ANGLES) * pictures / timing.compute_ms * 1000
    return timing.row(f"{rate:.2g} sums a second, mean magnitude {np.mean(timing.result):.2f}", note)


def time_mach(trials: list[Trial], frames: int) -> Timing:
    import cupy

    # The binding itself, which mach's documentation offers to save the 0.1 ms of checks in each call.
    from mach.kernel import InterpolationType, nb_beamform

    probe, plans = cupy.asarray(PROBE), []
    for one in trials:
        x, z = (grid.ravel() for grid in np.meshgrid(COLUMNS, one.depths))
        arrivals = [(x * np.sin(angle) + z * np.cos(angle)) / one.speed for angle in one.angles]
        points = np.stack([x, np.zeros_like(x), z], axis=1)
        plans.append((one, cupy.asarray(points, np.float32), [cupy.asarray(times, np.float32) for times in arrivals]))

    def beamform(data: Array) -> Array:
        waves, pictures = list(data), cupy.zeros((len(trials), ROWS * len(COLUMNS), frames), np.complex64)
        for (one, points, arrivals), picture in zip(plans, pictures, strict=True):
            for wave, times in zip(waves, arrivals, strict=True):
                nb_beamform(
                    channel_data=wave,
                    rx_coords_m=probe,
                    scan_coords_m=points,
                    tx_wave_arrivals_s=times,
                    out=picture,
                    f_number=one.f_number,
                    rx_start_s=START,
                    sampling_freq_hz=RATE,
                    sound_speed_m_s=one.speed,
                    modulation_freq_hz=CARRIER,
                    tukey_alpha=0.0,
                    interp_type=InterpolationType.Linear,
                )
        return cupy.abs(pictures)

    data = echoes(frames)
    return time_gpu(lambda: cupy.asarray(data), beamform, cupy.asnumpy, lambda _: cupy.cuda.Device().synchronize())


def mach_sweep(job: Job) -> dict[str, Any]:
    timing = time_mach([trial(job, speed) for speed in SPEEDS], 1)
    return report(job, timing, "delay-and-sum only, one call for each speed and wave; transmit times made beforehand")


def mach_frame(job: Job) -> dict[str, Any]:
    return report(job, time_mach([trial(job, NOMINAL)], 1), "one call for each wave; transmit times made beforehand", 1)


def mach_frames(job: Job) -> dict[str, Any]:
    timing = time_mach([trial(job, NOMINAL)], FRAMES)
    return report(job, timing, "the frames share their delays, which mach is built for", FRAMES)


def vbeam_sweep(job: Job) -> dict[str, Any]:
    import jax
    from spekk import Spec
    from vbeam.fastmath import backend_manager

    backend_manager.active_backend = "jax"
    from vbeam.apodization import PlaneWaveReceiveApodization, Rectangular
    from vbeam.beamformers import get_das_beamformer
    from vbeam.core import ElementGeometry, WaveData
    from vbeam.data_importers import SignalForPointSetup
    from vbeam.interpolation import FastInterpLinspace
    from vbeam.scan import linear_scan
    from vbeam.wavefront import PlaneWavefront, ReflectedWavefront

    card, data, level = jax.devices(job.device)[0], echoes(1)[..., 0], np.zeros(len(ANGLES))
    dimensions = {"receiver": ["receivers"], "point_position": ["points"], "wave_data": ["transmits"]}
    setups = [
        SignalForPointSetup(
            sender=ElementGeometry(np.zeros(3)),
            point_position=None,
            receiver=ElementGeometry(PROBE),
            signal=None,
            transmitted_wavefront=PlaneWavefront(),
            reflected_wavefront=ReflectedWavefront(),
            speed_of_sound=one.speed,
            wave_data=WaveData(azimuth=one.angles, elevation=level, t0=level),
            interpolate=FastInterpLinspace(START, 1 / RATE, SAMPLES),
            modulation_frequency=CARRIER,
            apodization=PlaneWaveReceiveApodization(Rectangular(), one.f_number),
            spec=Spec(dimensions | {"signal": ["transmits", "receivers", "signal_time"]}),
            scan=linear_scan(COLUMNS, one.depths),
        )
        for one in (trial(job, speed) for speed in SPEEDS)
    ]
    das = get_das_beamformer(setups[0], compensate_for_apodization_overlap=False, log_compress=False)
    picture = jax.jit(lambda arguments, signal: abs(das(**arguments | {"signal": signal})))
    plans = jax.device_put([setup.data for setup in setups], card)
    timing = time_gpu(
        lambda: jax.device_put(data, card),
        lambda signal: [picture(plan, signal) for plan in plans],
        jax.device_get,
        jax.block_until_ready,
    )
    return report(job, timing, f"delay-and-sum only, one call for each speed; JAX {jax.__version__}")
