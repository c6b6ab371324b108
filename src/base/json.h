/* json.h: writing text into JSON. */
#ifndef WEFT_JSON_H
#define WEFT_JSON_H
#include <stdio.h>

/* `text` is modified UTF-8. The string is written in ASCII, and is also safe inside an HTML script. */
void json_write_string(FILE *out, const char *text);
#endif
