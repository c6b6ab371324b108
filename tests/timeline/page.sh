#!/bin/sh
# -Xtimeline's page, in a browser: with few threads and with thousands, whose names hold quotes and markup.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"
# shellcheck source=tests/support/browser.sh
. "$(dirname "$0")/../support/browser.sh"

compile -d . "$(dirname "$0")/programs/Shop.java"

for count in 5 5000; do
    expect 0 java -Xtimeline:run.html Shop $count "</script><img src=x><b>\"it's\" <!-- "
    probe run.html
    printed '^markup 0$' '^zoomed true$' '^colour 229,83,61$' '^wheel true$' '^last true$' '^filtered 1$' \
        '^tip .*lock: Shop.Till@.*site: Shop.serve\(Shop.java:[0-9]+\) / holder: ' \
        "^heading Shop $count &lt;/script&gt;&lt;img src=x&gt;&lt;b&gt;\"it's\" &lt;!--"
    [ "$(sed -n 's/^lanes //p' output)" -gt $count ] || fail "not a lane for each thread"
done
