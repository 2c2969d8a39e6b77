/* How the plugin tells mqredact what to write: the start of each kind of line.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PLAN_LINES_H
#define MQ_PLAN_LINES_H

#define MQ_PLAN_OPTION "ibmmq,redact"
#define MQ_PLAN_RENAME "names"
#define MQ_PLAN_MAP "map=" /* and a path, escaped as in a URI */

/* A frame, how many bytes before the end of its payload they start, and the bytes in base64. */
#define MQ_PLAN_BYTES "bytes "

#define MQ_PLAN_PSEUDONYM "pseudonym " /* and a line of the map */
#define MQ_PLAN_OVERWRITTEN "overwritten "
#define MQ_PLAN_BLANKED "blanked "
#define MQ_PLAN_WARNING "warning "
#define MQ_PLAN_END "end"

#endif
