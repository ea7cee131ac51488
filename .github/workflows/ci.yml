name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: programs
          create-args: actionlint shellcheck
          condarc: "channels: [conda-forge]"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          path: ~/.cache/hf-spurious-test-models
          key: test-models-${{ hashFiles('tests/conftest.py') }}
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq chromium ffmpeg
      - run: .ci/run

  # As a user gets it: a wheel with no extras, away from the checkout.
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip wheel --no-deps --wheel-dir "$RUNNER_TEMP" .
      - working-directory: ${{ runner.temp }}
        run: python -m pip install ./*.whl && hf-spurious demo
