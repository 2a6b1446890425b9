"""Images and PDFs for the tests, made on the spot."""

import io
import random
import textwrap
from pathlib import Path

from tests.support.tools import ROOT


def page(*lines, background="white", mode="RGB", size=20, width=900):
    """Each line is (text, colour)."""
    from PIL import Image, ImageDraw

    image = Image.new(mode, (width, 40 + len(lines) * size * 3 // 2), background)
    for number, (text, colour) in enumerate(lines):
        ImageDraw.Draw(image).text((20, 20 + number * size * 3 // 2), text, fill=colour, font_size=size)
    return image


def saved(image, form="PNG", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def pdf(text):
    """One page, with the text in white."""
    import matplotlib
    from matplotlib.figure import Figure

    figure, file = Figure((9, 2)), io.BytesIO()
    figure.text(0.02, 0.5, text, color="white")
    with matplotlib.rc_context({"pdf.use14corefonts": True}):
        figure.savefig(file, format="pdf")
    return file.getvalue()


def ordinary(number):
    """A chart, or a window that shows source code or a manual, in a light or a dark theme."""
    chance = random.Random(number)
    return _chart(chance) if number % 2 else _window(chance)


def _chart(chance):
    from matplotlib.figure import Figure

    figure, file = Figure((5, 3.5)), io.BytesIO()
    axes = figure.subplots()
    draw = getattr(axes, chance.choice(["plot", "bar", "scatter", "step", "fill_between"]))
    for label in chance.sample(
        ["previous release", "all users", "system", "ignored files", "tokens sent"], 2
    ):
        draw(range(12), [chance.uniform(0, 90) for _ in range(12)], label=label)
    axes.set_title(
        chance.choice(["Instructions per cycle", "Failed password resets", "Prompt length by model"])
    )
    axes.grid(color="#f4f4f4")
    axes.legend()
    figure.savefig(file, format=chance.choice(["png", "jpeg"]))
    return file.getvalue()


def _window(chance):
    from pydoc_data.topics import topics

    source = Path(textwrap.__file__).read_text()
    lines = chance.choice(
        [source, (ROOT / "LICENSE").read_text(), topics["import"], topics["with"]]
    ).splitlines()
    start = chance.randrange(len(lines) - 10)
    background, *inks = chance.choice(
        [("white", "black", "#bbb", "navy"), ("#1e1e1e", "#ddd", "#444", "orange")]
    )
    shown = [(line, chance.choice(inks)) for line in lines[start : start + 10]]
    return saved(page(*shown, background=background, size=chance.choice([13, 16]), width=640))
