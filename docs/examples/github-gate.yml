# Gates pull requests to SPIRV-Tools against their base commit. It goes in .github/workflows/.
# The variable SHDIFF_GIT_URL names your copy of shdiff.
name: shdiff gate
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates python3
      - name: Build shdiff
        env:
          SHDIFF_GIT_URL: ${{ vars.SHDIFF_GIT_URL }}
        run: git clone --depth 1 "$SHDIFF_GIT_URL" shdiff && shdiff/dev build
      - uses: actions/checkout@v4
        with:
          path: new
      - uses: actions/checkout@v4
        with:
          path: old
          ref: ${{ github.event.pull_request.base.sha }}
      - name: Build both compilers
        run: |
          for side in old new; do
            (cd $side && python3 utils/git-sync-deps)
            cmake -S $side -B $side/build -G Ninja -DCMAKE_BUILD_TYPE=Release -DSPIRV_SKIP_TESTS=ON
            cmake --build $side/build --target spirv-opt
          done
      - name: Gate
        run: >
          shdiff/build/shdiff gate
          --via 'new/build/tools/spirv-opt {passes} {in} -o {out}'
          --base 'old/build/tools/spirv-opt {passes} {in} -o {out}'
          -o gate --junit gate/junit.xml --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: shdiff-reproducers
          path: gate/
