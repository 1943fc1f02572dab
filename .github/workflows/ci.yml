name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    permissions:
      contents: write
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates gh git
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: scripts/release build-files
      - name: Attach the files to a draft of the release
        run: gh release create "$GITHUB_REF_NAME" build-files/* --repo "$GITHUB_REPOSITORY" --draft --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}

  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/checkout@v7
        with:
          path: head
      - name: Build both sides
        run: |
          base/scripts/run --without qpu,cuda,vortex,fpga,gl --version
          head/scripts/run --without qpu,cuda,vortex,fpga,gl --version
      - name: Race the pull request against its base
        run: >
          head/scripts/run gate --baseline base/build/aesbench --candidate head/build/aesbench
          --strict --format markdown --
          --backend native,openssl --cipher aes-128-ctr,aes-256-gcm --sizes 64,16K
          >> "$GITHUB_STEP_SUMMARY"
