#ifndef REC_H
#define REC_H

#include <stdbool.h>
#include <stdio.h>

enum { MAX_LINE = 256, MAX_NAME = 32, MAX_ITEMS = 64 };
#define MAX_NUMBER 999999999L

/* Why a package is refused. They print as R001, R002 and so on. */
typedef enum { SYNTAX = 1, DUPLICATE, UNKNOWN_NAME, UNKNOWN_FIELD, WRONG_COUNT, TOO_LARGE } Code;

/* One line of source, and how far it has been read. */
typedef struct {
    const char *path;
    int number;
    const char *rest;
    bool refused;
} Line;

typedef struct { char text[MAX_NAME]; } Name;
typedef struct { Name name; int size; } Record;
typedef struct { Name name; const Record *owner; int slot; } Field;
typedef struct { Name name; const Record *record; long slots[MAX_ITEMS]; } Value;

typedef struct {
    Record records[MAX_ITEMS];
    Field fields[MAX_ITEMS];
    Value values[MAX_ITEMS];
    int record_count, field_count, value_count;
    bool running; /* While only checking, `print` and `assert` do nothing. */
    int refusals, asserted, failed;
} Program;

/* scan.c */
extern bool codes_only;
void refuse(Line *line, Code code, const char *format, ...);
bool at_end(Line *line);
bool take(Line *line, const char *token);
void need(Line *line, const char *token);
bool take_number(Line *line, long *number);
Name need_name(Line *line);

/* eval.c */
void eval_file(Program *program, const char *path);

#endif
