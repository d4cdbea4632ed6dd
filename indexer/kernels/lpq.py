"""Local phase quantisation (Ojansivu and Heikkilä 2008): a 7×7 window, decorrelated, 256 bins."""

import numpy as np

from inkdex.store.compiled import compiled
from inkdex.store.records import Array

BINS = 256
WINDOW = 7
CORRELATION = 0.9  # between adjacent pixels, in the model that is decorrelated
ZERO = 0.01  # rounding noise in an even area must not decide a sign
_ANGLES = 2 * np.pi / WINDOW * (np.arange(WINDOW) - WINDOW // 2)
_WAVES = np.array([np.ones(WINDOW), np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)


def _mixing() -> Array:
    """Eight filters, each as a mixture of the nine products of a wave down and a wave across.

    They are the real and imaginary parts of four Fourier waves, turned to their principal axes.
    """
    pixels = np.indices((WINDOW, WINDOW)).reshape(2, -1).T - WINDOW // 2
    frequencies = np.array([(0, 1), (1, 0), (1, 1), (-1, 1)]) / WINDOW
    waves = np.exp(-2j * np.pi * frequencies @ pixels.T)
    parts = np.stack([waves.real, waves.imag], axis=1).reshape(8, -1)
    covariance = parts @ CORRELATION ** np.linalg.norm(pixels[:, None] - pixels, axis=2) @ parts.T
    # Equal variances and free signs would leave the axes, and so stored codes, to LAPACK's whim.
    nudge = 1 + 1e-6 * np.arange(8)[::-1]
    axes = np.linalg.eigh(covariance * np.outer(nudge, nudge)).eigenvectors.T
    axes *= np.sign(axes @ np.pi ** -np.arange(8.0))[:, None]
    products = np.kron(_WAVES, _WAVES)  # which are orthogonal
    mixing: Array = (axes @ parts @ products.T / np.square(products).sum(1)).astype(np.float32)
    return mixing


_MIXING = _mixing()


def lpq_codes(grey: Array) -> Array:
    """The code of every pixel of a uint8 image, with white paper beyond its edges.

    The window's Fourier coefficients at (a, 0), (0, a), (a, a) and (a, -a), where a is one cycle
    per window, are eight real numbers. Bit k is the sign of their kth principal component, from
    the least variance up. The code is unchanged by contrast, and changes little under blur.

    >>> lpq_codes(np.full((1, 2), 255, np.uint8)).tolist()
    [[0, 0]]
    """
    padded = np.pad(grey, WINDOW // 2, constant_values=255)
    codes: Array = _codes(padded - np.float32(255), _WAVES, _MIXING)
    return codes


@compiled(fastmath=True)
def _codes(padded: Array, waves: Array, mixing: Array) -> Array:
    """Filtering down and then across takes a third of the work of eight square filters."""
    codes = np.zeros((padded.shape[0] - WINDOW + 1, padded.shape[1] - WINDOW + 1), np.uint8)
    down, products = (
        np.empty(padded.shape[1], np.float32),
        np.empty((9, codes.shape[1]), np.float32),
    )
    for y in range(len(codes)):
        for i in range(3):
            for x in range(len(down)):
                total = np.float32(0)
                for k in range(WINDOW):
                    total += waves[i, k] * padded[np.uint64(y + k), x]
                down[x] = total
            for j in range(3):
                for x in range(codes.shape[1]):
                    total = np.float32(0)
                    for k in range(WINDOW):
                        total += waves[j, k] * down[x + k]
                    products[3 * i + j, x] = total
        for bit in range(8):
            for x in range(codes.shape[1]):
                total = np.float32(0)
                for k in range(9):
                    total += mixing[bit, k] * products[k, x]
                codes[y, x] |= np.uint8((total > np.float32(ZERO)) << bit)
    return codes
