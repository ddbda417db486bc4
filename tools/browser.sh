#!/bin/sh
# Make sure that the page tests have a Chromium: one on PATH, else Debian's (as root), else Playwright's own.
command -v chromium >/dev/null || command -v chromium-browser >/dev/null && exit 0
if [ "$(id -u)" = 0 ] && [ -f /etc/debian_version ]; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes chromium >/dev/null && exit 0
fi
"$1/playwright" install chromium || echo "No Chromium could be installed, so the page tests cannot run." >&2
