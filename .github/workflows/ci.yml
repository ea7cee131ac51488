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

defaults:
  run:
    shell: bash

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2 # .ci/run takes actionlint with it
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/micromamba-bin/micromamba
      - uses: actions/cache@v5
        with:
          path: ~/.cache/hf-spurious-test-models
          key: test-models-${{ hashFiles('tests/*.py') }}
          restore-keys: test-models-
      # The runner has its own Chromium. The one from apt would be a snap.
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq ffmpeg
      - run: PATH="$PATH:$RUNNER_TEMP/micromamba-bin" .ci/run

  # As a user gets it: a wheel with no extras, on CPU torch, away from the checkout.
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
        resolution: [highest]
        include:
          - { os: ubuntu-latest, python: "3.11", resolution: lowest-direct }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    env:
      UV_RESOLUTION: ${{ matrix.resolution }}
      UV_TORCH_BACKEND: cpu
      UV_SYSTEM_PYTHON: "1"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install uv && python -m pip wheel --no-deps --wheel-dir dist .
      # Named beside the wheel, its dependencies count as direct.
      - run: uv pip install --requirements pyproject.toml dist/*.whl
      - working-directory: ${{ runner.temp }}
        run: hf-spurious demo
