/* Every difference between Wireshark 4.0, 4.4 and 4.6.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_COMPAT_H
#define MQ_COMPAT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include <ws_version.h>

#include <epan/packet.h>
#include <wsutil/str_util.h>

#define MQ_WIRESHARK_AT_LEAST(major, minor)                                                        \
    (WIRESHARK_VERSION_MAJOR > (major) ||                                                          \
     (WIRESHARK_VERSION_MAJOR == (major) && WIRESHARK_VERSION_MINOR >= (minor)))

/* internals.h reads structures that any release may change, so an untested one is refused. */
#if WIRESHARK_VERSION_MAJOR != 4 ||                                                                \
    (WIRESHARK_VERSION_MINOR != 0 && WIRESHARK_VERSION_MINOR != 4 && WIRESHARK_VERSION_MINOR != 6)
#error                                                                                             \
    "ibmmq knows Wireshark 4.0, 4.4 and 4.6. For another release, review compat.h and internals.h"
#endif

/* On Windows, WS_DLL_PUBLIC_DEF exports only what is a part of Wireshark's own build. */
#ifdef _WIN32
#define MQ_EXPORT __declspec(dllexport)
#else
#define MQ_EXPORT WS_DLL_PUBLIC_DEF
#endif

#if MQ_WIRESHARK_AT_LEAST(4, 4)

#include <epan/dissectors/packet-tls.h>
#include <wsutil/plugins.h>

/* The boolean of preferences, heuristics and table callbacks. */
typedef bool mq_ws_bool;
#define MQ_PLUGINS_DESCRIBE_THEMSELVES 1
#define MQ_STATS_TREE_PATH(name) "IBM MQ" STATS_TREE_MENU_SEPARATOR name
#define MQ_FILTER_DATA , void *user_data _U_
#define mq_register_conversation_filter(...) register_conversation_filter(__VA_ARGS__, NULL)
#define mq_tls_application(heuristic_data) (((struct tlsinfo *)(heuristic_data))->app_handle)

#else

typedef gboolean mq_ws_bool;
#define MQ_PLUGINS_DESCRIBE_THEMSELVES 0
#define MQ_STATS_TREE_PATH(name) "IBM MQ/" name
#define MQ_FILTER_DATA
#define mq_register_conversation_filter register_conversation_filter
#define mq_tls_application(heuristic_data) ((dissector_handle_t *)(heuristic_data))

#endif

#if MQ_WIRESHARK_AT_LEAST(4, 6)

/* How the start of a -z report says that it worked, or failed. */
typedef bool mq_tap_started;
#define MQ_TAP_STARTED() return true
#define MQ_FAIL_TAP() return false
#define mq_value_string_ext_new(...) value_string_ext_new(wmem_epan_scope(), __VA_ARGS__)

#else

typedef void mq_tap_started;
#define MQ_TAP_STARTED()
#define MQ_FAIL_TAP() exit(EXIT_FAILURE)
#define mq_value_string_ext_new value_string_ext_new

#endif

#endif
