"""Users' text, made to stay text in the Markdown of the Hub and of GitHub."""

import re

_SYNTAX = re.compile(
    r"""
      [\\`*\[\]<>&|~$#{}]
    | (?<![^\W_])_ | _(?![^\W_])      # inside a word it is no emphasis
    | (?:^|(?<=^\ ))[-+=:]            # would start a list, a rule or a runner's command
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^( ?\d+)([.)])(?= |$)")
# Links, mentions and emoji are found in the finished text, where no escape is left to stop them.
_INSIDE_A_LINK = re.compile(r"(?<=@)|(?<=:)(?=[^\s])|(?<=www)(?=\.)|(?<=&#35;)(?=\d)", re.I)
WORD_JOINER = "\u2060"  # has no width


def escape(text: object) -> str:
    """One line that reads as `text` in a paragraph, a table's cell, a heading or an HTML tag.

    >>> escape("a|b <i>\\nc_d")
    'a&#124;b &#60;i&#62; c_d'
    """
    line = re.sub(r"\s+", " ", str(text))
    line = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    # Entities, since a backslash is no escape in HTML, and `\(` starts a formula on the Hub.
    line = _SYNTAX.sub(lambda found: _entity(found[0]), line)
    line = _LIST_NUMBER.sub(lambda found: found[1] + _entity(found[2]), line)
    return _INSIDE_A_LINK.sub(_entity(WORD_JOINER), line)


def _entity(char: str) -> str:
    return f"&#{ord(char)};"
