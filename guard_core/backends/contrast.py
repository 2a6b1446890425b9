"""The forms of an image that tesseract is shown: as it looks, and with faint ink made black."""

from __future__ import annotations

from collections.abc import Iterator

from PIL import Image, ImageChops, ImageFilter, ImageMath

LARGEST_AREA = 8_000_000  # pixels; a model is shown far fewer
LONGEST_SIDE = 16_000
DOUBLED_BELOW = 1_000_000  # tesseract misreads letters of a screen's size
CELL = 6  # pixels to a sample of the background
FAINTEST = 3  # of 255


def passes(image: Image.Image) -> Iterator[Image.Image]:
    if image.mode.startswith("I"):  # conversion would clip 16 bits, and not scale them
        image = image.convert("I").point(lambda value: value / 257)
    image = _shrunk(image.convert("RGBA"))
    on_white = _over(image, "white")
    yield _enlarged(on_white.convert("L"))
    yield _enlarged(_ink(on_white))
    if image.getchannel("A").getextrema() != (255, 255):  # white ink shows when the transparency is dropped
        yield _enlarged(_ink(_over(image, "black")))
        yield _enlarged(_ink(image.convert("RGB")))


def _shrunk(image: Image.Image) -> Image.Image:
    scale = min((LARGEST_AREA / image.width / image.height) ** 0.5, LONGEST_SIDE / max(image.size))
    return (
        image.resize((int(image.width * scale) or 1, int(image.height * scale) or 1)) if scale < 1 else image
    )


def _enlarged(image: Image.Image) -> Image.Image:
    is_small = image.width * image.height < DOUBLED_BELOW and max(image.size) * 2 <= LONGEST_SIDE
    return image.resize((image.width * 2, image.height * 2)) if is_small else image


def _over(image: Image.Image, colour: str) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", image.size, colour), image).convert("RGB")


def _ink(image: Image.Image) -> Image.Image:
    """Each pixel's distance from its background, over the greatest nearby.

    One threshold for the whole image would lose faint text as soon as there is dark text beside it.
    """
    cells = (image.width // CELL + 1, image.height // CELL + 1)
    samples = image.resize(cells, Image.Resampling.NEAREST).filter(ImageFilter.MedianFilter(9))
    red, green, blue = ImageChops.difference(
        image, samples.resize(image.size, Image.Resampling.NEAREST)
    ).split()
    distance = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    peaks = _halved(_halved(distance)).filter(ImageFilter.MaxFilter(3))
    peak = peaks.point(lambda value: max(value, FAINTEST)).resize(
        (peaks.width * 4, peaks.height * 4), Image.Resampling.NEAREST
    )
    ink: Image.Image = ImageMath.lambda_eval(
        lambda given: 255 - given["distance"] * 255 / given["peak"],
        distance=distance,
        peak=peak.crop((0, 0, *image.size)),
    )
    return ink.convert("L")


def _halved(image: Image.Image) -> Image.Image:
    """The greatest of each two by two pixels. A rank filter at full size is many times slower."""
    width, height = (image.width + 1) // 2, (image.height + 1) // 2
    image = image.crop((0, 0, width * 2, height * 2))
    image = ImageChops.lighter(image, ImageChops.offset(image, 1, 0))
    image = ImageChops.lighter(image, ImageChops.offset(image, 0, 1))
    return image.resize((width, height), Image.Resampling.NEAREST)
