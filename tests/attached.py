"""Files to attach, and the finding of them in what a server received."""

import base64
import io
import random
import re

from PIL import Image


def image(kind="PNG", seed=0, side=48):
    """Noise, so that it is too large to stay unfolded."""
    noise = Image.frombytes("RGB", (side, side), random.Random(seed).randbytes(3 * side * side))
    noise.save(saved := io.BytesIO(), kind)
    return saved.getvalue()


def pdf(size=3000, seed=0):
    return b"%PDF-1.7\n" + random.Random(seed).randbytes(size - 9)


def b64(data):
    return base64.b64encode(data).decode()


def files_in(body):
    """From the bytes of a request, by no code of the product."""
    return [base64.b64decode(found, validate=True) for found in re.findall(rb"[A-Za-z0-9+/]{500,}={0,2}", body)]
