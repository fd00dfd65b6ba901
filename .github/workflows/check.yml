name: Counts

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      COMBENCH_CACHE: ${{ github.workspace }}/build/cache
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/cache@v4
        with:
          path: ${{ env.COMBENCH_CACHE }}
          key: corpora-${{ hashFiles('corpora/**', 'pyproject.toml') }}
      - name: Compare with the baselines
        # Naming the shell turns on pipefail, so that tee does not hide the verdict.
        shell: bash
        run: make --silent check FORMAT=markdown | tee --append "$GITHUB_STEP_SUMMARY"
      - name: Write the report
        if: ${{ !cancelled() && hashFiles('results/check/*/executions.parquet') != '' }}
        run: .venv/bin/combench report results/check/* --output results/check.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: results/check.html
          if-no-files-found: ignore
