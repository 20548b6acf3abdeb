# Builds the program for each tag such as v0.1.0, and attaches it to a draft release.
name: release
on:
  push:
    tags: ['v*']
permissions:
  contents: write
jobs:
  draft:
    runs-on: ubuntu-22.04
    steps:
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --notes 'See CHANGELOG.md.'
        env:
          GH_TOKEN: ${{ github.token }}
  build:
    needs: draft
    strategy:
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && make build
      - run: |
          name="ontoscrape-$GITHUB_REF_NAME-$(uname -m)-linux"
          target/release/ontoscrape man "$name/man"
          cp target/release/ontoscrape README.md LICENSE-* "$name"
          tar --create --gzip --file "$name.tar.gz" "$name"
          gh release upload "$GITHUB_REF_NAME" "$name.tar.gz"
        env:
          GH_TOKEN: ${{ github.token }}
