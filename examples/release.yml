# Publishes the recordings in data/ to the Hub when a version is tagged, unless their non-speech
# predicts the label.
#
# Copy it to .github/workflows/release.yml. Replace OWNER/hf-spurious@main and OWNER/DATASET, and
# add the secret HF_TOKEN, with the right to write that data set.
name: Release

on:
  push:
    # A tag's run can use the caches of the default branch, but not those of another tag.
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          persist-credentials: false

      - id: check
        uses: OWNER/hf-spurious@main # better, a commit's hash
        with:
          source: data
          # label: diagnosis
          # group: speaker_id
          fail-on: flagged
          update-card: true # data/README.md, which the last step uploads over the Hub's card
          # accept: |
          #   hum in patient: The clinic's wiring hums. See section 3 of the paper.

      # card.md alone: the other files of the report name speakers, files or paths.
      - if: ${{ !cancelled() && steps.check.outputs.report }}
        uses: actions/upload-artifact@v7
        with:
          name: card
          path: ${{ steps.check.outputs.report-folder }}/card.md

      - name: Publish
        if: github.ref_type == 'tag'
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
          HF_HUB_DISABLE_PROGRESS_BARS: "1" # they name the files
        # --private holds only if the data set is new to the Hub.
        run: pipx run --spec huggingface_hub hf upload OWNER/DATASET data . --type dataset --private
