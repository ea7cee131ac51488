"""`hf-spurious cache`."""

from typing import Annotated

import typer
from rich.filesize import decimal

from .command import takes
from .console import say


@takes()
def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete all that it holds.")] = False,
) -> None:
    """Show the size of the cache, or clear it."""
    from ..cache import PARTS, Cache

    kept = Cache.here()
    sizes = kept.sizes()
    if clear:
        kept.clear()
    say(f"{'Cleared ' * clear}{decimal(sum(sizes.values()))} in {kept.folder}")
    for part, size in sizes.items():
        say(f"  {PARTS[part]}: {decimal(size)}")
