/* training.h: records which of the JDK's classes and methods a run uses, for a start-up image to hold.
 *
 * Each line is `LOADER CLASS`, or `LOADER CLASS METHOD DESCRIPTOR`, where LOADER is a LoaderKind. An empty
 * line ends what every program needs. All functions are leaves. */
#ifndef WEFT_TRAINING_H
#define WEFT_TRAINING_H
#include "link/loader.h"

/* Appends to the file from now on. False, with errno set, if it cannot. */
bool training_begin(const char *path);
/* The same for one that is open; or no more, for -1. */
void training_write_to(int file);

/* The loader has defined or initiated the class. */
void training_note_class(const Loader *loader, const Class *cls);
/* The method is about to run for the first time. */
void training_note_method(const Method *method);
#endif
