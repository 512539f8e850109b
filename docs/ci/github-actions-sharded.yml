# Copy to .github/workflows/conformance.yml, set CONFORM_PACKAGE, and add your subject's toolchain.
name: conformance

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # A checkout of conform, or git+https://HOST/OWNER/REPOSITORY@COMMIT.
  # The package named `conform` on PyPI is another project.
  CONFORM_PACKAGE: ./vendor/conform

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install "$CONFORM_PACKAGE"
      # Set up the subject's toolchain here.
      - run: conform run --shard "$SHARD/$SHARDS" --json "reports/shard-$SHARD.json" --artifacts reports/failures
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: reports/
          overwrite: true

  # Make this the required check. It always runs, because GitHub counts a skipped job as passed.
  merge:
    needs: shard
    if: ${{ always() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install "$CONFORM_PACKAGE"
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
          path: reports/
      - run: conform merge reports/shard-*.json --junit reports/junit.xml --html reports/conformance.html
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: conformance
          path: reports/
          overwrite: true

  contract:
    if: ${{ github.event_name == 'pull_request' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
          # The contract reads the branch's commits, and builds its base.
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install "$CONFORM_PACKAGE"
      # Set up the subject's toolchain here.
      - run: conform contract --base "origin/$GITHUB_BASE_REF"
