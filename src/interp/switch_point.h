/* switch_point.h: what the engines know of controlled scheduling. src/explore defines these functions, which
 * are leaves, and are called only under -Xschedule or -Xexplore.
 *
 * A switch point is an ordinary call, of a builtin of WeftSchedule, that the decoder adds. So every engine
 * has the same ones, and none has code for them. */
#ifndef WEFT_SWITCH_POINT_H
#define WEFT_SWITCH_POINT_H
#include "interp/decoder.h"

/* Added to the opcode of an OP_UNRESOLVED that is the switch point of a field access, and not the access. */
enum { SWITCH_OPCODE = 0x400 };

/* What such an instruction calls; NULL if the access is no switch point. */
Method *switch_point_for_field(const Method *user, const Field *field);

/* Add whatever comes first in the method, and before the instruction. */
void switch_points_at_entry(Decoder *decoder);
void switch_points_before(Decoder *decoder, Translation translation);

/* What the method is under a schedule, or NULL if it is as ever. */
const Builtin *schedule_builtin(const Method *method);
/* Whether it must run as it is decoded, and not as a compiler's intrinsic. */
bool schedule_alters(const Method *method);
#endif
