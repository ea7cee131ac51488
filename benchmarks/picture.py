"""The README's picture: the top of the report on speechocean. It needs Chromium on PATH.

python benchmarks/picture.py RECORDINGS
"""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import hf_spurious as hs

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WIDTH, SHARPNESS, COLOURS = 768, 1.5, 64


def top_of(html: str) -> Image.Image:
    """Down to the end of the first plot."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": WIDTH, "height": WIDTH}, device_scale_factor=SHARPNESS
        )
        page.set_content(html)
        bottom = page.locator("figure").first.evaluate("f => f.getBoundingClientRect().bottom")
        shot = page.screenshot(
            full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom}
        )
    return Image.open(io.BytesIO(shot))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    report = hs.check(parser.parse_args().recordings / "speechocean")
    top_of(report.to_html()).convert("RGB").quantize(COLOURS).save(PICTURE, optimize=True)
    print(f"Wrote {PICTURE}")
