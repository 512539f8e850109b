/* rec: the command line. Exits 0 for success, 1 for a bad package and 2 for bad usage. */
#define _POSIX_C_SOURCE 200809L
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rec.h"

static const char USAGE[] =
    "usage: rec check DIR [--codes]   refuse the package if it is bad\n"
    "       rec build DIR             write its records' layout to DIR/layout.txt\n"
    "       rec test DIR              run each of DIR/tests/*.rec\n"
    "       rec run DIR SCENARIO      run the file DIR/SCENARIO\n"
    "       rec --version\n";

static Program program;

/* Each script starts afresh from main.rec, so no test can affect another. */
static void eval_package(const char *script, bool running) {
    program = (Program){.running = running};
    eval_file(&program, "main.rec");
    if (script && !program.refusals) eval_file(&program, script);
    if (program.refusals) exit(1);
}

static bool passes(const char *script) {
    eval_package(script, false);
    eval_package(script, true);
    return program.failed == 0;
}

static int check(void) {
    eval_package(NULL, false);
    return 0;
}

static int build(void) {
    eval_package(NULL, false);
    FILE *layout = fopen("layout.txt", "w");
    for (int i = 0; layout && i < program.field_count; i++) {
        const Field *field = &program.fields[i];
        fprintf(layout, "%s.%s %d\n", field->owner->name.text, field->name.text, field->slot);
    }
    if (!layout || fclose(layout) != 0) {
        perror("layout.txt");
        return 2;
    }
    puts("wrote layout.txt");
    return 0;
}

static int test(void) {
    glob_t scripts;
    size_t ran = 0, failed = 0;
    if (glob("tests/*.rec", 0, NULL, &scripts) == 0) {
        for (; ran < scripts.gl_pathc; ran++) failed += !passes(scripts.gl_pathv[ran]);
        globfree(&scripts);
    }
    printf("tests: %zu ran, %zu failed\n", ran, failed);
    return failed > 0;
}

static int run(const char *scenario) {
    bool passed = passes(scenario);
    printf("assertions: %d ran, %d failed\n", program.asserted, program.failed);
    return !passed;
}

static void enter(const char *folder) {
    if (chdir(folder) == 0) return;
    perror(folder);
    exit(2);
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        puts("rec 1.0");
        return 0;
    }
    if (argc >= 3) {
        const char *command = argv[1];
        enter(argv[2]);
        codes_only = argc == 4 && strcmp(argv[3], "--codes") == 0;
        if (strcmp(command, "check") == 0 && (argc == 3 || codes_only)) return check();
        if (strcmp(command, "build") == 0 && argc == 3) return build();
        if (strcmp(command, "test") == 0 && argc == 3) return test();
        if (strcmp(command, "run") == 0 && argc == 4) return run(argv[3]);
    }
    fputs(USAGE, stderr);
    return 2;
}
