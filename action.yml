name: hf-spurious
description: Stop the release of a speech data set whose non-speech predicts its label.
branding:
  icon: mic-off
  color: orange

inputs:
  source:
    description: A data set on the Hub (org/name), or a folder or table of recordings.
    required: true
  config:
    description: The config of a data set on the Hub.
  split:
    description: One split. By default all are pooled.
  revision:
    description: A branch, tag or commit of a data set on the Hub.
  audio:
    description: The column of the audio. By default it is inferred.
  label:
    description: The column of the label. By default it is inferred.
  group:
    description: The column of the speaker, or 'none'. By default it is inferred.
  max-rows:
    description: Check a sample of about this many rows.
  settings:
    description: A TOML file of settings.
  args:
    description: Any other flags of `hf-spurious check`, quoted as for a shell.
  token:
    description: A Hub token, from a secret. Gated and private data need one, and so do pull requests.
  fail-on:
    description: "'flagged', 'inconclusive' (which includes flagged) or 'never'. An error always fails."
    default: flagged
  accept:
    description: Known findings that do not stop the release. One `name:` and its reason a line.
  update-card:
    description: >-
      'true' opens a pull request on the Hub, or writes the README.md of a folder.
      The path of a .md file writes that file.
    default: "false"
  cache-work:
    description: >-
      Whether the measurements go in the repository's cache, which every reader can get at.
      'public' keeps only those of data that is open to all on the Hub. Or 'true', or 'false'.
    default: public
  torch-index:
    description: The package index that has the CPU build of torch. If empty, pip's own.
    default: https://download.pytorch.org/whl/cpu

outputs:
  verdict:
    description: "'flagged', 'inconclusive' or 'no_evidence', whatever was accepted; or 'error'."
    value: ${{ steps.check.outputs.verdict || 'error' }}
  auc:
    description: The AUC that the card gives. Empty if nothing could be tested.
    value: ${{ steps.check.outputs.auc }}
  report:
    description: The path of report.json. Empty if the check did not end.
    value: ${{ steps.check.outputs.report }}
  report-folder:
    description: The folder of the report and the full log. Only its card.md is fit to publish.
    value: ${{ steps.check.outputs.report-folder }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - id: plan
      name: Read the inputs, and name the caches
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SPLIT: ${{ inputs.split }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_UPDATE_CARD: ${{ inputs.update-card }}
        INPUT_CACHE_WORK: ${{ inputs.cache-work }}
        INPUT_TORCH_INDEX: ${{ inputs.torch-index }}
      run: |
        source "$GITHUB_ACTION_PATH/hf_spurious/action/python.sh"
        python -m hf_spurious.action.plan

    - id: installed
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/hf-spurious/venv
        key: ${{ steps.plan.outputs.install-key }}

    - id: install
      name: Install hf-spurious with CPU torch
      if: steps.installed.outputs.cache-hit != 'true'
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_TORCH_INDEX: ${{ inputs.torch-index }}
      run: |
        source "$GITHUB_ACTION_PATH/hf_spurious/action/python.sh"
        export PIP_REQUIRE_VIRTUALENV=1 PIP_DISABLE_PIP_VERSION_CHECK=1
        [ -d "$VENV" ] || python -m venv "$VENV"
        python -m pip install --quiet --no-deps torch==2.13.0 \
          ${INPUT_TORCH_INDEX:+--index-url "$INPUT_TORCH_INDEX"}
        python -m pip install --quiet "$GITHUB_ACTION_PATH"

    # actions/cache itself saves only if the job succeeds, and a failed gate fails the job.
    - if: steps.installed.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/hf-spurious/venv
        key: ${{ steps.plan.outputs.install-key }}

    # rows/ alone: downloads/, beside it, holds audio.
    - if: inputs.cache-work != 'false'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/hf-spurious/${{ steps.plan.outputs.home }}/hf-spurious/rows
        key: ${{ steps.plan.outputs.work-key }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.plan.outputs.work-key }}-

    - id: check
      name: Check the non-speech
      shell: bash
      env:
        BASE_PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SPLIT: ${{ inputs.split }}
        INPUT_REVISION: ${{ inputs.revision }}
        INPUT_AUDIO: ${{ inputs.audio }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_GROUP: ${{ inputs.group }}
        INPUT_MAX_ROWS: ${{ inputs.max-rows }}
        INPUT_SETTINGS: ${{ inputs.settings }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_UPDATE_CARD: ${{ inputs.update-card }}
        INPUT_CACHE_WORK: ${{ inputs.cache-work }}
      run: |
        source "$GITHUB_ACTION_PATH/hf_spurious/action/python.sh"
        python -m hf_spurious.action

    - if: always() && steps.check.outputs.keep-work == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/hf-spurious/${{ steps.plan.outputs.home }}/hf-spurious/rows
        key: ${{ steps.plan.outputs.work-key }}-${{ github.run_id }}-${{ github.run_attempt }}
