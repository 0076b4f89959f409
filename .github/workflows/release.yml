name: Release
on:
  workflow_dispatch:
    inputs:
      version:
        description: The new version, as in v1.2.3 or v1.3.0-rc.1
        required: true
permissions: {}
concurrency: release
env:
  VERSION: ${{ inputs.version }}
defaults:
  run:
    shell: bash
jobs:
  archive:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          # A release has the latest fixes of Go's own libraries, and is built from source alone.
          check-latest: true
          cache: false
      - run: scripts/release-archive "$VERSION" dist
      - name: Plan a change with the binary from the archive
        run: |
          mkdir unpacked
          tar -xzf dist/*.tar.gz -C unpacked
          printf 'def added():\n    pass\n' >added.py
          unpacked/dtplan plan --base HEAD --format json >unpacked/plan.json
          jq -e '(.files | index("added.py")) and all(.skipped[]; .file != "added.py")' unpacked/plan.json
      - uses: actions/upload-artifact@v7
        with:
          name: archive-${{ matrix.os }}
          path: dist/*.tar.gz
          if-no-files-found: error

  vulnerabilities:
    uses: ./.github/workflows/vulnerabilities.yml
    permissions:
      contents: read

  image:
    needs: [archive, vulnerabilities]
    strategy:
      matrix:
        include:
          - {os: ubuntu-24.04, arch: amd64}
          - {os: ubuntu-24.04-arm, arch: arm64}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - env:
          ARCH: ${{ matrix.arch }}
          TOKEN: ${{ github.token }}
        run: |
          if git ls-remote --exit-code --tags origin "$VERSION"; then
            echo "$VERSION exists already, and a release never changes" >&2
            exit 1
          fi
          image="ghcr.io/${GITHUB_REPOSITORY,,}:$VERSION-$ARCH"
          docker build --build-arg "VERSION=$VERSION" --tag "$image" .
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$image"

  publish:
    needs: image
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v7
        with:
          pattern: archive-*
          merge-multiple: true
          path: dist
      # The major tags move last, when everything that they point to can be downloaded.
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email 'github-actions[bot]@users.noreply.github.com'
          major="$(scripts/release-tag "$VERSION" dist "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY")"
          git push origin "refs/tags/$VERSION"
          prerelease=false
          [[ "$VERSION" != *-* ]] || prerelease=true
          gh release create "$VERSION" dist/* --verify-tag --generate-notes --prerelease="$prerelease"

          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          for tag in "$VERSION" ${major:+"$major"}; do
            docker buildx imagetools create --tag "$image:$tag" "$image:$VERSION-amd64" "$image:$VERSION-arm64"
          done
          [ -z "$major" ] || git push --force origin "refs/tags/$major"
