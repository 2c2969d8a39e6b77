/* The tags before each packet of mq2pcap's captures: 12 names its dissector, and 0 ends them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_EXPORTED_PDU_H
#define MQ_EXPORTED_PDU_H

#define MESSAGE_TAGS "\0\x0C\0\x0Cibmmq.file\0\0\0\0\0\0"
#define IP_TAGS "\0\x0C\0\x04ip\0\0\0\0\0\0"
#define MESSAGE_TAGS_SIZE (sizeof MESSAGE_TAGS - 1)
#define IP_TAGS_SIZE (sizeof IP_TAGS - 1)

#endif
