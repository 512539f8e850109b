/* Statements, each carried out as it is read. */
#include <stdlib.h>
#include <string.h>

#include "rec.h"

static bool same(Name left, Name right) {
    return strcmp(left.text, right.text) == 0;
}

static const Record *find_record(const Program *program, Name name) {
    for (int i = 0; i < program->record_count; i++)
        if (same(program->records[i].name, name)) return &program->records[i];
    return NULL;
}

static Value *find_value(Program *program, Name name) {
    for (int i = 0; i < program->value_count; i++)
        if (same(program->values[i].name, name)) return &program->values[i];
    return NULL;
}

/* All records share one table of fields, so a name alone does not identify one. */
static const Field *find_field(const Program *program, const Record *owner, Name name) {
    for (int i = 0; i < program->field_count; i++) {
        const Field *field = &program->fields[i];
        if (field->owner == owner && same(field->name, name)) return field;
    }
    return NULL;
}

static bool has_field(const Program *program, const Record *newest, Name name) {
    for (int i = program->field_count - newest->size; i < program->field_count; i++)
        if (same(program->fields[i].name, name)) return true;
    return false;
}

static bool has_room(Line *line, int count) {
    if (count == MAX_ITEMS) refuse(line, TOO_LARGE, "more than %d items", MAX_ITEMS);
    return !line->refused;
}

/* VALUE.FIELD */
static long *place(Program *program, Line *line) {
    Name name = need_name(line);
    need(line, ".");
    Name member = need_name(line);
    Value *value = find_value(program, name);
    if (!value) {
        refuse(line, UNKNOWN_NAME, "there is no value `%s`", name.text);
        return NULL;
    }
    const Field *field = find_field(program, value->record, member);
    if (!field) {
        refuse(line, UNKNOWN_FIELD, "`%s` has no field `%s`", name.text, member.text);
        return NULL;
    }
    return &value->slots[field->slot];
}

static long bounded(Line *line, long number) {
    if (labs(number) <= MAX_NUMBER) return number;
    refuse(line, TOO_LARGE, "numbers have at most nine digits");
    return 0;
}

static long term(Program *program, Line *line) {
    long number;
    if (take_number(line, &number)) return bounded(line, number);
    const long *slot = place(program, line);
    return slot ? *slot : 0;
}

/* Numbers and fields, joined by + and -. */
static long sum(Program *program, Line *line) {
    long total = term(program, line);
    for (;;) {
        if (take(line, "+")) total = bounded(line, total + term(program, line));
        else if (take(line, "-")) total = bounded(line, total - term(program, line));
        else return total;
    }
}

/* record NAME(FIELD, ...) */
static void do_record(Program *program, Line *line) {
    Name name = need_name(line);
    if (find_record(program, name)) refuse(line, DUPLICATE, "`%s` is declared twice", name.text);
    need(line, "(");
    if (!has_room(line, program->record_count)) return;
    Record *record = &program->records[program->record_count++];
    *record = (Record){name, 0};
    do {
        Name member = need_name(line);
        if (has_field(program, record, member))
            refuse(line, DUPLICATE, "`%s` is declared twice", member.text);
        if (!has_room(line, program->field_count)) return;
        program->fields[program->field_count++] = (Field){member, record, record->size++};
    } while (take(line, ","));
    need(line, ")");
}

/* let NAME = RECORD(SUM, ...) */
static void do_let(Program *program, Line *line) {
    Value value = {.name = need_name(line)};
    if (find_value(program, value.name))
        refuse(line, DUPLICATE, "`%s` is declared twice", value.name.text);
    need(line, "=");
    Name type = need_name(line);
    value.record = find_record(program, type);
    if (!value.record) {
        refuse(line, UNKNOWN_NAME, "there is no record `%s`", type.text);
        return;
    }
    int given = 0;
    need(line, "(");
    do value.slots[given++] = sum(program, line);
    while (take(line, ",") && has_room(line, given));
    need(line, ")");
    if (given != value.record->size)
        refuse(line, WRONG_COUNT, "`%s` takes %d, not %d", type.text, value.record->size, given);
    if (has_room(line, program->value_count)) program->values[program->value_count++] = value;
}

/* set VALUE.FIELD = SUM */
static void do_set(Program *program, Line *line) {
    long *slot = place(program, line);
    need(line, "=");
    long number = sum(program, line);
    if (slot) *slot = number;
}

/* print SUM */
static void do_print(Program *program, Line *line) {
    long number = sum(program, line);
    if (program->running) printf("%ld\n", number);
}

/* assert SUM == SUM */
static void do_assert(Program *program, Line *line) {
    long got = sum(program, line);
    need(line, "==");
    long expected = sum(program, line);
    if (!program->running) return;
    program->asserted++;
    if (got == expected) return;
    program->failed++;
    printf("%s:%d: got %ld, expected %ld\n", line->path, line->number, got, expected);
}

static void statement(Program *program, Line *line) {
    if (take(line, "record")) do_record(program, line);
    else if (take(line, "let")) do_let(program, line);
    else if (take(line, "set")) do_set(program, line);
    else if (take(line, "print")) do_print(program, line);
    else if (take(line, "assert")) do_assert(program, line);
    if (!at_end(line)) refuse(line, SYNTAX, "cannot make sense of this line");
}

void eval_file(Program *program, const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        exit(2);
    }
    char text[MAX_LINE];
    for (int number = 1; fgets(text, sizeof text, file); number++) {
        Line line = {path, number, text, false};
        if (strchr(text, '\n') || feof(file)) {
            statement(program, &line);
        } else {
            refuse(&line, TOO_LARGE, "the line is too long");
            for (int letter = 0; letter != '\n' && letter != EOF;) letter = fgetc(file);
        }
        program->refusals += line.refused;
    }
    fclose(file);
}
