# Gates pull requests to SPIRV-Tools against their base commit. It goes in .github/workflows/.
# The variable SHDIFF_DEB_URL says where you keep the package that `./dev package` makes.
name: shdiff gate
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install shdiff
        env:
          SHDIFF_DEB_URL: ${{ vars.SHDIFF_DEB_URL }}
        run: |
          apt-get update && apt-get install -y curl git python3 g++ cmake ninja-build
          curl -fsSL "$SHDIFF_DEB_URL" -o shdiff.deb && apt-get install -y ./shdiff.deb
      - uses: actions/checkout@v6
        with:
          path: new
      - uses: actions/checkout@v6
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
          shdiff gate
          --via 'new/build/tools/spirv-opt {passes} {in} -o {out}'
          --base 'old/build/tools/spirv-opt {passes} {in} -o {out}'
          -o gate --junit gate/junit.xml --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: shdiff-reproducers
          path: gate/
