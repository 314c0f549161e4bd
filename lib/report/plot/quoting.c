/*
 * gnuplot runs backquotes and expands @macros before it parses a line, so users' text reaches it only inside
 * strings, with every such character as an octal escape.
 */
#include <ctype.h>

#include "base/labels.h"
#include "report/plot/script.h"

enum { MOST_TEXT_BYTES = 160 };

/* What XML cannot hold as gnuplot writes it: it passes "&#x" through, and never escapes ">". */
static const char *svg_spelling(const char *start, const char *at)
{
    if (strncmp(at, "&#x", 3) == 0)
        return "&#x26;";
    return *at == '>' && at > start && at[-1] == ']' ? "&#x3e;" : NULL;
}

static bool is_noncharacter(const char *at)
{
    return strncmp(at, "\xEF\xBF\xBE", 3) == 0 || strncmp(at, "\xEF\xBF\xBF", 3) == 0;
}

void script_string(const Script *script, const char *text, bool is_format)
{
    SCOPED(buffer_free) Buffer shown = {0};
    size_t length = strnlen(text, MOST_TEXT_BYTES);
    while (length && text[length] && (text[length] & 0xC0) == 0x80)
        length--;
    label_display((Text){text, length}, &shown);
    buffer_printf(&shown, "%s", text[length] ? "..." : "");
    buffer_add_byte(script->out, '"');
    bool escaped = false; /* gnuplot may take a fourth digit into an escape */
    for (const char *start = buffer_string(&shown), *at = start; *at; at++) {
        const char *spelling = script->canvas->terminal == TERMINAL_SVG ? svg_spelling(start, at) : NULL;
        const bool follows_escape = escaped;
        escaped = false;
        if (spelling) {
            buffer_printf(script->out, "%s", spelling);
        } else if (is_noncharacter(at)) {
            buffer_printf(script->out, "\xEF\xBF\xBD");
            at += 2;
        } else if (strchr("\"'`\\@$#;{}!", *at) || (follows_escape && isdigit((unsigned char)*at))) {
            buffer_printf(script->out, "\\%03o", (unsigned)*at);
            escaped = true;
        } else {
            buffer_printf(script->out, "%c%s", *at, is_format && *at == '%' ? "%" : "");
        }
    }
    buffer_add_byte(script->out, '"');
}

void script_setting(const Script *script, const char *before, const char *text, const char *after)
{
    buffer_printf(script->out, "%s ", before);
    script_string(script, text, false);
    buffer_printf(script->out, "%s\n", after);
}
