/* Runs the SQL on standard input against a database file, and prints every row and error. */
#include <stdio.h>
#include <string.h>

typedef struct sqlite3 sqlite3;
int sqlite3_open(const char *, sqlite3 **);
int sqlite3_close(sqlite3 *);
int sqlite3_complete(const char *);
int sqlite3_exec(sqlite3 *, const char *, int (*)(void *, int, char **, char **), void *, char **);

/* The corpus's copy of SQLite calls this to register extensions. */
int sqlite3_sqlean_init(void) { return 0; }

static int print_row(void *unused, int count, char **values, char **names) {
    for (int i = 0; i < count; i++)
        printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

int main(void) {
    static char statement[1 << 16], line[1 << 10];
    sqlite3 *database;
    if (sqlite3_open("workload.db", &database)) return 1;
    while (fgets(line, sizeof line, stdin)) {
        if (!sqlite3_complete(strcat(statement, line))) continue;
        char *error = NULL;
        if (sqlite3_exec(database, statement, print_row, NULL, &error)) printf("error: %s\n", error);
        statement[0] = '\0';
    }
    sqlite3_close(database);
    return remove("workload.db");
}
