name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
        environments: [test]
        include:
          - os: ubuntu-latest
            python: "3.11"
            environments: lint,types,ocr,semantic,bench,install,lowest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/with_uv.py tool run --python ${{ matrix.python }} --with tox-uv tox -e "${{ matrix.environments }}"
