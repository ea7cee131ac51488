"""The report as one HTML file that needs no network and runs no script."""

import base64
import re

import jinja2
from markupsafe import Markup, escape

from ..phrasing import quote
from ..reasons import in_words
from . import side_by_side, wording
from .model import Report
from .plots import comparisons_plot, scores_plot, spectra_plot
from .repairs import repair_steps

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__ or "", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["base64"] = lambda data: base64.b64encode(data).decode()


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`(hf-spurious [a-z -]+)`", r"<code>\1</code>", str(escape(text))))


_TEMPLATES.filters["with_code"] = _with_code


def page(report: Report) -> str:
    classes = report.shown_classes
    telling = next((finding for finding in report.findings if finding.band_hz), None)
    band = telling.band_hz if telling else None
    return _TEMPLATES.get_template("page.html").render(
        report=report,
        data=report.data,
        repair_steps=repair_steps(report),
        classes=classes,
        band=band,
        score_plots=[(scores, scores_plot(scores, classes)) for scores in report.scores_by_class],
        spectra_plot=report.spectra and spectra_plot(report.spectra, classes, band),
        comparisons_plot=report.comparisons and comparisons_plot(report.comparisons.lines),
        wording=wording,
        processing_words=side_by_side,
        in_words=in_words,
        quote=quote,
    )


def notebook_view(report: Report) -> str:
    """In a frame, so that the page's styles and the notebook's do not meet."""
    frame = '<iframe srcdoc="{}" sandbox title="Report" style="width:100%;height:44rem;border:0">'
    return str(Markup(f"{frame}</iframe>").format(page(report)))
