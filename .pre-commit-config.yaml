# The tools come from the `dev` extra, so that they are the ones that CI runs.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^hf_spurious/
        pass_filenames: false
      - id: lint-imports
        name: imports run one way
        entry: lint-imports
        language: system
        files: ^hf_spurious/
        pass_filenames: false
