# Copy to .github/workflows/. It expects kfade's source in third_party/kfade.
# kfade itself is tested on Debian 12, not on this runner's Ubuntu.
name: Golden frames
on: [push, pull_request]
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Install GCC 16 and CMake 4.4
        run: |
          "$CONDA/bin/conda" create -qy -p "$RUNNER_TEMP/tools" --override-channels -c conda-forge \
            gcc_impl_linux-64=16 cmake=4.4
          # These options make the compiler use the system's headers, libraries and linker.
          mkdir "$RUNNER_TEMP/bin"
          printf '#!/bin/sh\nexec %s --sysroot=/ -B/usr/bin/ "$@"\n' \
            "$RUNNER_TEMP/tools/bin/x86_64-conda-linux-gnu-gcc" > "$RUNNER_TEMP/bin/cc"
          chmod +x "$RUNNER_TEMP/bin/cc"
          ln -s "$RUNNER_TEMP/tools/bin/cmake" "$RUNNER_TEMP/bin"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - name: Build kfade
        run: |
          third_party/kfade/samples/build.sh
          echo "$PWD/third_party/kfade/build/bin" >> "$GITHUB_PATH"
      - name: Check the goldens
        run: third_party/kfade/samples/check-goldens.sh pictures goldens reports
      - name: Keep the reports of a failure
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: kfade-reports
          path: reports
