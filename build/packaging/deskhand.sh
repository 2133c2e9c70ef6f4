#!/bin/sh
# The deskhand command of the Linux packages. It runs on the application's own Electron, as Node.
here=$(dirname "$(readlink -f "$0")")

# An AppImage puts this first where the system allows no user namespaces. It is not obeyed: the command then
# serves the console to a browser.
if [ "${1-}" = --no-sandbox ]; then shift; fi

ELECTRON_RUN_AS_NODE=1 exec "$here/deskhand-console" "$here/resources/app.asar/dist/cli.js" "$@"
