#!/bin/sh
# For tests of pages. Source it after expect.sh; without a browser, that skips the test.

browser=$(command -v chromium || command -v chromium-browser || command -v google-chrome) || {
    echo "skipped: neither chromium nor google-chrome is on PATH"
    exit 77
}

# probe PAGE: opens it with the test's probe.js appended, and leaves what becomes of it in `output`.
probe() {
    { cat "$1" && echo '<script>' && cat "$(dirname "$0")/probe.js" && echo '</script>'; } >probed.html
    expect 0 "$browser" --headless --no-sandbox --disable-gpu --disable-background-networking --no-first-run \
        --user-data-dir=profile --window-size=1200,700 --dump-dom "file://$PWD/probed.html"
}
