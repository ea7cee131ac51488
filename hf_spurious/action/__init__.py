"""The logic of action.yml.

`plan` runs before anything is installed, so it and all that it imports use only the standard
library.
"""
