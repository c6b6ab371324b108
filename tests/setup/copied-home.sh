#!/bin/sh
# What `make install` and `make dist` copy runs Weft wherever it is moved, from its start-up image and with no link
# to the checkout or the JDK.
set -eu

"$(dirname "$0")/../../scripts/copy-home.sh" "$WEFT_HOME" copy
mv copy "moved home"
[ -z "$(find "moved home" -type l)" ]
[ -f "moved home/legal/java.base/LICENSE" ] || [ ! -f "$JDK/legal/java.base/LICENSE" ]

ln -s "moved home/bin/java" weft
./weft -Xshare:on -XshowSettings:properties -version 2>settings
grep -F "java.home = $(pwd -P)/moved home" settings
grep "java.vm.name = Weft" settings

JDK="moved home" "$(dirname "$0")/../../scripts/choose-jdk.sh" 2>&1 | grep "is an installed Weft"
