/* The words of one line, and refusals. */
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "rec.h"

bool codes_only;

/* Only a line's first fault is reported: the rest would be its echoes. */
void refuse(Line *line, Code code, const char *format, ...) {
    if (line->refused) return;
    line->refused = true;
    if (codes_only) {
        printf("R%03d %s:%d\n", (int)code, line->path, line->number);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: error R%03d: ", line->path, line->number, (int)code);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

static bool in_name(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

static void skip_space(Line *line) {
    while (isspace((unsigned char)*line->rest)) line->rest++;
}

bool at_end(Line *line) {
    skip_space(line);
    return *line->rest == '\0' || *line->rest == '#';
}

bool take(Line *line, const char *token) {
    size_t length = strlen(token);
    skip_space(line);
    if (line->refused || strncmp(line->rest, token, length) != 0) return false;
    if (in_name(token[0]) && in_name(line->rest[length])) return false;
    line->rest += length;
    return true;
}

void need(Line *line, const char *token) {
    if (!take(line, token)) refuse(line, SYNTAX, "expected `%s`", token);
}

bool take_number(Line *line, long *number) {
    skip_space(line);
    if (!isdigit((unsigned char)*line->rest)) return false;
    char *end;
    *number = strtol(line->rest, &end, 10);
    line->rest = end;
    return true;
}

Name need_name(Line *line) {
    Name name = {""};
    size_t length = 0;
    skip_space(line);
    while (in_name(line->rest[length])) length++;
    if (length == 0 || isdigit((unsigned char)*line->rest))
        refuse(line, SYNTAX, "expected a name");
    else if (length >= MAX_NAME)
        refuse(line, TOO_LARGE, "the name is too long");
    else
        memcpy(name.text, line->rest, length);
    line->rest += length;
    return name;
}
