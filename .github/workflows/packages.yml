name: Packages

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

env:
  # A deb must name a home page.
  HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}

jobs:
  linux:
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22, cache: npm }
      - run: npm ci
      - run: npm run test:package
      - run: npm run package -- "-c.extraMetadata.homepage=$HOMEPAGE"
      - run: npm pack --pack-destination release
      - name: Install the deb, and run its command
        run: |
          sudo apt-get install -y ./release/*.deb
          deskhand profiles
      - name: Run the AppImage's command
        run: |
          images=(release/*.AppImage)
          "${images[0]}" --appimage-extract-and-run profiles
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: |
            release/*.deb
            release/*.AppImage
            release/*.tgz

  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22, cache: npm }
      - run: npm ci
      - run: npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: release/*.exe
      - name: Install it, and run the self-test through the command that it put on the PATH
        run: |
          Start-Process (Get-Item release/*.exe).FullName -ArgumentList '/S' -Wait
          $env:Path = [Environment]::GetEnvironmentVariable('Path', 'User') + ';' + $env:Path
          deskhand doctor --self-test
          exit $LASTEXITCODE
