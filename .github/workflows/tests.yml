name: Tests

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the libraries that bpy links to
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          python -c 'from tools.environment import DEBIAN_LIBRARIES; print(DEBIAN_LIBRARIES)' |
            xargs sudo apt-get install --yes --no-install-recommends
      - if: runner.os == 'Linux'
        run: python tools/lint.py
      - run: python tools/test.py -q

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python tools/build.py
      - name: Check that the zips have the tag's version
        run: ls "dist/tp_controller-${GITHUB_REF_NAME#v}-"*.zip
      - name: Attach the zips to the tag
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/*.zip --verify-tag --notes-from-tag
