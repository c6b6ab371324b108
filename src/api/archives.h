/* archives.h: HotSpot's options that make CDS archives and AOT caches. Weft has no use for either, but a
 * build that asks for one expects a file, and must not run its application by mistake. */
#ifndef WEFT_ARCHIVES_H
#define WEFT_ARCHIVES_H

/* Leaves an empty file for each archive that does not exist. Exits if HotSpot would run no application. */
void archives_serve_options(void);
#endif
