name: sweep
on: pull_request
permissions:
  contents: read
jobs:
  sweep:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: { submodules: true, fetch-depth: 0 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      # Name your copy of conform here, and set up your tool's toolchain.
      - run: python -m pip install "git+https://HOST/OWNER/conform@COMMIT"
      # The causes go to the job's summary too.
      - run: conform sweep --base "origin/$GITHUB_BASE_REF" --html "$RUNNER_TEMP/sweep.html"
      - uses: actions/upload-artifact@v6
        if: failure()
        with: { name: sweep, path: "${{ runner.temp }}/sweep.html" }
