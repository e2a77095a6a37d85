// Runs a file of SQL on a database in memory, and prints every row.

#include <stdio.h>
#include "sqlite3.h"

static int print_row(void *unused, int count, char **values, char **names) {
    for (int i = 0; i < count; i++) printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

int main(int argc, char **argv) {
    static char sql[1 << 16];
    FILE *file = fopen(argv[1], "r");
    sqlite3 *database;
    char *error = "cannot start";
    if (file && fread(sql, 1, sizeof sql - 1, file) && !sqlite3_open(":memory:", &database) &&
        !sqlite3_exec(database, sql, print_row, NULL, &error))
        return 0;
    fprintf(stderr, "%s\n", error);
    return 1;
}
