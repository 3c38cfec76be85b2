# Builds the program, the wheel and the Blender extension for each platform. A tag such as v1.2.3 also drafts a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # These images have the oldest glibc that Blender 4.2 runs on.
          - { name: linux-x64, os: ubuntu-24.04, image: quay.io/pypa/manylinux_2_28_x86_64 }
          - { name: linux-arm64, os: ubuntu-24.04-arm, image: quay.io/pypa/manylinux_2_28_aarch64 }
          - { name: macos-arm64, os: macos-15 }
          - { name: macos-x64, os: macos-15-intel }
          - { name: windows-x64, os: windows-2025 }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.image }}
    env:
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # So that the program needs no Visual C++ runtime, and has the stack that it has on the other platforms.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static -C link-arg=-STACK:8388608
    steps:
      # The program embeds text files, whose line endings must be the same on every platform.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
      - if: ${{ !matrix.image }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: ${{ matrix.image }}
        run: echo /opt/python/cp311-cp311/bin >> "$GITHUB_PATH"
      - run: python -m pip install --constraint python/requirements-dev.txt maturin
      - run: python release/build.py --out dist --tag "$TAG" --manylinux "$MANYLINUX"
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
          MANYLINUX: ${{ matrix.image && '2_28' || '' }}
      - run: python release/smoke.py dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist
          if-no-files-found: error

  draft:
    if: ${{ github.ref_type == 'tag' }}
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: |
          sha256sum autorig-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" autorig-* SHA256SUMS --draft --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
