/* image.h: the start-up image, lib/server/startup.image. docs/startup.md has the whole design.
 *
 * It holds the JDK's commonly used classes, linked and with their methods decoded and resolved; the module
 * graph; and the static fields of those classes whose initialisers give the same result in every process. A
 * VM that has mapped it boots by the usual steps, and finds most of their work done. */
#ifndef WEFT_IMAGE_H
#define WEFT_IMAGE_H
#include "thread/thread.h"

/* Takes what follows "-Xshare:". NULL, or a message for the user. */
const char *image_take_option(const char *option);

/* Before there is any metadata or object. Maps the image if it suits this launch, or prepares to make one.
 * NULL, or a message for the user if an image was required. */
const char *image_init(void);

/* Each follows the step of the boot that it is named for. Under -Xshare:dump, the last writes the image and
 * ends the process. */
void image_after_first_classes(Thread *self);
bool image_after_main_thread(Thread *self);
bool image_after_modules(Thread *self);
void image_after_boot(Thread *self);

bool image_is_to_be_made(void);
#endif
