/* A libintl that translates nothing, for the cross-build of GLib.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef LIBINTL_H
#define LIBINTL_H

#define LC_MESSAGES 1729

#ifdef INTL_DEFINITIONS
#define RETURNS(text)                                                                              \
    {                                                                                              \
        return (char *)(text);                                                                     \
    }
#else
#define RETURNS(text) ;
#endif

char *gettext(const char *text) RETURNS(text) char *dgettext(const char *domain, const char *text)
    RETURNS(text) char *dcgettext(const char *domain, const char *text, int category)
        RETURNS(text) char *ngettext(const char *one, const char *many, unsigned long n)
            RETURNS(n == 1 ? one : many) char *dngettext(const char *domain, const char *one,
                                                         const char *many, unsigned long n)
                RETURNS(n == 1 ? one : many) char *textdomain(const char *domain)
                    RETURNS(domain ? domain : "messages") char *bindtextdomain(const char *domain,
                                                                               const char *folder)
                        RETURNS(folder) char *bind_textdomain_codeset(const char *domain,
                                                                      const char *codeset)
                            RETURNS(codeset)

#endif
