#!/bin/sh
# -Xprofile's page, in a browser, with a thread whose name holds quotes and markup.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"
# shellcheck source=tests/support/browser.sh
. "$(dirname "$0")/../support/browser.sh"

compile -d . "$(dirname "$0")/programs/Work.java"
expect 0 java -Xprofile:run.html -Xbatch Work compute "</script><img src=x><b>\"it's\" <!-- @DATA@"
! grep -Eq '(src|href)="|url\(|@import' run.html || fail "the page needs something else"
probe run.html
name="&lt;/script&gt;&lt;img src=x&gt;&lt;b&gt;\"it's\" &lt;!-- @DATA@"
printed "^heading Work compute $name$" "^tip \[$name\] / [0-9]+ ms, [0-9.]+% of all" '^heaviest Work.mix$' \
    '^narrow true$' '^zoomed true$' '^back true$' '^colour 240,80,140$' '^found true$' '^merged true$' '^inverted true$'
not_printed '^markup [^0]|^others 240,80,140'
