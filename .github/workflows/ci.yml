name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    # The toolkit's image has nvcc, so the ptx backend and the CUDA builds are tested without a GPU.
    container: nvidia/cuda:13.0.0-devel-ubuntu22.04
    timeout-minutes: 90
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD" && .ci/run
