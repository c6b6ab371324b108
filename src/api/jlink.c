/* jlink.c: makes each runtime that jlink links on Weft a home of Weft's. The work is in WeftLinker.java.
 *
 * Rejected: scripts in place of bin/jlink and bin/jpackage. Build tools and jpackage itself call jlink as a
 * library. */
#include "link/native.h"

BUILTINS(runtime_archive, "jdk/tools/jlink/internal/JRTArchive",
         PRELUDE_IF(NULL, "isUpgradeableFile", NULL, "jdk/internal/misc/WeftLinker.mayDiffer"));
BUILTINS(plugin_stack, "jdk/tools/jlink/internal/ImagePluginStack",
         IN_JAVA("getExecutableImage", NULL, "jdk/internal/misc/WeftLinker.completeRuntime"));
