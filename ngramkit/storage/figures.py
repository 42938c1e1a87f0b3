"""Drawing to an image file."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ngramkit.errors import NgramkitError, needing
from ngramkit.storage.files import replacing
from ngramkit.storage.places import Location, Place

with needing("explore"):
    from matplotlib import rc_context
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

IMAGE_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")
STYLE: Any = {"axes.spines.top": False, "axes.spines.right": False, "axes.grid": True, "grid.alpha": 0.25}
AS_TEXT: Any = {"parse_math": False}  # For users' words and names, where $x$ is no formula.


def image_format(path: Location) -> str:
    place = Place.parse(path)
    if (suffix := place.name.lower().rpartition(".")[2]) not in IMAGE_FORMATS:
        raise NgramkitError(f"{place}: not the name of an image; end it with .png, .svg or .pdf")
    return suffix


@contextmanager
def figure(path: Location, title: str, width: float, height: float) -> Iterator[Figure]:
    """A titled figure, saved at the end of the block."""
    suffix = image_format(path)
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # SVG leaves the fonts to its viewer.
        drawing = Figure((width, height), dpi=110, layout="constrained")
        FigureCanvasAgg(drawing)
        drawing.suptitle(title, **AS_TEXT)
        yield drawing
        with rc_context({"svg.fonttype": "none"}):
            drawing.savefig(image := io.BytesIO(), format=suffix)
    with replacing(Place.parse(path), overwrite=True) as file:
        file.write(image.getvalue())
