"""Pictures whose right answers are plain."""

import io

import numpy as np
from PIL import Image


def stripes(degrees, shape=(256, 256), seed=0):
    rows, columns = np.indices(shape)
    phase = (columns * np.cos(np.radians(degrees)) + rows * np.sin(np.radians(degrees))) * np.pi / 4
    noisy = 128 + 60 * np.sin(phase) + np.random.default_rng(seed).normal(0, 20, shape)
    return noisy.clip(0, 255).astype(np.uint8)


def encoded(pixels, format="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format)
    return file.getvalue()
