/* Messages from files, in the records that mq2pcap writes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_MESSAGE_FILE_H
#define MQ_MESSAGE_FILE_H

void mq_register_file_records(void);

#endif
