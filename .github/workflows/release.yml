# Pushing a tag such as v0.2.0 drafts a release with wheels for the Pi and for x86-64.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
      - run: pipx run 'cibuildwheel~=4.4' --archs native --output-dir dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: dist/*.whl

  release:
    needs: wheels
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: pipx run build --sdist
      - name: Draft the release, if the tag is the package's version
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          test -f "dist/edgescene-${GITHUB_REF_NAME#v}.tar.gz"
          gh release create "$GITHUB_REF_NAME" dist/* --draft --notes "See CHANGELOG.md."
