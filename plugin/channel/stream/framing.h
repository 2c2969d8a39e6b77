/* Finds the segments in a TCP or TLS stream.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_FRAMING_H
#define MQ_FRAMING_H

void mq_register_framing(void);

/* Enters the dissectors in the tables of TCP and TLS. */
void mq_attach_framing(void);

#endif
