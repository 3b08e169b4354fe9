# Tests every change. A tag such as v0.2.0 also builds the programs and the wheels, and drafts a release of them.
name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test-linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - run: .ci/test

  # The tests of the window need an X server, and those of the shaders glslangValidator, so Linux alone runs them.
  test-others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: runner.os == 'macOS'
        run: brew install ffmpeg
      - if: runner.os == 'Windows'
        name: Put Mesa's OpenGL beside the program and the tests
        run: |
          /c/msys64/usr/bin/pacman -Sy --noconfirm mingw-w64-ucrt-x86_64-mesa
          mkdir -p target/debug/deps
          for folder in target/debug target/debug/deps; do cp /c/msys64/ucrt64/bin/*.dll "$folder"; done
          echo GALLIUM_DRIVER=llvmpipe >>"$GITHUB_ENV"
      - run: cargo test --locked --no-fail-fast --test files --test select --test meshes --test pictures --test commands

  build:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, platform: linux-x86_64, program: lozenge }
          - { os: macos-15, platform: macos-arm64, program: lozenge }
          - { os: windows-2025, platform: windows-x86_64, program: lozenge.exe }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build the program
        run: |
          cargo build --locked --release
          mkdir dist lozenge
          cp -r target/release/${{ matrix.program }} README.md CHANGELOG.md LICENSE-* assets docs examples lozenge
          cargo tree --locked --edges normal --prefix none --format '{p} {l}' | sort -u >lozenge/CRATES.txt
          tar -czf dist/lozenge-${{ matrix.platform }}.tar.gz lozenge
          rm -r lozenge
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: "2_28"
          args: --release --out dist --target-dir target/wheel
      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          lozenge info assets/fullerene.xyz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: [test-linux, test-others, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes "CHANGELOG.md lists what is new."
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
