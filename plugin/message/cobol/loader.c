/* Words the errors of a copybook.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/cobol/loader.h"

#include "tree/label.h"

bool mq_refuse(mq_loader_t *loader, mq_where_t where, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *cause =
        mq_printable(loader->pool, wmem_strdup_vprintf(loader->pool, format, arguments));

    va_end(arguments);
    if (loader->error == NULL) {
        loader->error = where.line ? wmem_strdup_printf(loader->pool, "%s:%d: %s", where.file,
                                                        where.line, cause)
                                   : wmem_strdup_printf(loader->pool, "%s: %s", where.file, cause);
    }
    return false;
}
