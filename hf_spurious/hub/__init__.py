"""Talking to the Hub. Nothing here knows of audio or labels."""

import re

HUB_MODEL = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
