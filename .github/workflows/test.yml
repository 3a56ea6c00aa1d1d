name: Test

on:
  push:
    branches: [main]
  pull_request:
  # A library's new release can drop a wheel or change its licence.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
        environments: [test]
        include:
          - os: ubuntu-24.04-arm
            python: "3.12"
            environments: install
          - os: macos-15-intel
            python: "3.13"
            environments: install
          - os: ubuntu-latest
            python: "3.11"
            environments: lint,types,bench,dependencies,lowest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/with_uv.py tool run --python ${{ matrix.python }} --with tox-uv tox -e "${{ matrix.environments }}"
