# Splits one fuzz campaign, and the catalogue, over four machines that never talk to each other.
name: Campaign

on:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      # Shards share a seed, and each run has a new one.
      SEED: ${{ github.run_id }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --path model/cli
      - run: archeck check model/cases --shard "$SHARD" --jobs "$(nproc)"
      - run: archeck fuzz --seed "$SEED" --shard "$SHARD" --jobs "$(nproc)" --time 1200 --keep-going
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: failures-${{ matrix.shard }}
          path: archeck-failures
          if-no-files-found: ignore
