"""Pictures of two flat tones with noise, in shapes that are hard on a segmenter."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import gaussian_filter


def shapes(size=512):
    """Masks by name."""
    y, x = (np.indices((size, size)) + 0.5) * 512 / size - 256
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    smooth = gaussian_filter(np.random.default_rng(0).normal(size=x.shape), 14 * size / 512)
    return {
        "disc": radius < 90,
        "small disc": np.hypot(x - 70, y + 40) < 24,
        "halves": x > 0.3 * y + 13,
        "ring": abs(radius - 150) < 9,
        "star": radius < 40 + 190 * abs(angle * 3.5 / np.pi % 1 - 0.5) * 2,
        "spiral": (radius + 64 * angle / (2 * np.pi)) % 64 < 26,
        "chessboard": (x // 50 + y // 50) % 2 == 0,
        "coins": np.hypot(x % 73 - 36, y % 73 - 36) < 19,
        "blobs": smooth > 0.3 * smooth.std(),
        "dot": np.hypot(x + 90, y - 31) < 7,
        "thin ring": abs(radius - 170) < 2,
        "thin bars": x % 56 < 3,
        "lettering": _lettering(size),
    }


def _lettering(size):
    page, font = Image.new("1", (size, size)), ImageFont.load_default(max(size / 13, 1))
    ImageDraw.Draw(page).text((5, 5), "Rao's distance, after Fisher\n" * 9, 1, font, spacing=20)
    return np.array(page)


def two_tones(mask, dark, light, noise, seed=0):
    """An 8-bit picture. The tones are grey levels or RGB triples, and `noise` is an sd."""
    flat = np.array([dark, light], float)[mask.astype(int)]
    return np.random.default_rng(seed).normal(flat, noise).round().clip(0, 255).astype(np.uint8)
