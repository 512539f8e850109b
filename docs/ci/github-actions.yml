name: conformance
on: [push, pull_request]
permissions:
  contents: read
jobs:
  conform:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true, fetch-depth: 0 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      # Name your copy of conform here, and set up your tool's toolchain.
      - run: python -m pip install "git+https://HOST/OWNER/conform@COMMIT"
      - run: conform run --artifacts "$RUNNER_TEMP/failures"
      - run: conform contract --base "origin/$GITHUB_BASE_REF"
        if: github.event_name == 'pull_request'
      - uses: actions/upload-artifact@v6
        if: failure()
        with: { name: failures, path: "${{ runner.temp }}/failures" }
