// The store's own way to SQLite. Values are always bound, never written into a statement. The first
// failure sticks: later calls do nothing, and database_finish reports it.
#pragma once

#include "reports/store/store.h"

#include <sqlite3.h>

enum { SCHEMA_VERSION = 1, APPLICATION_ID = 0x73686466 /* "shdf" */ };
extern const char store_schema[];

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
} CachedStatement;

struct Store {
    Arena *arena;
    Arena *scratch; // reset when a transaction ends
    const char *path;
    sqlite3 *database;
    LIST(CachedStatement) statements;
    uint32_t depth; // of store_begin
    Error failure;
};

typedef struct {
    enum { VALUE_INTEGER, VALUE_REAL, VALUE_TEXT, VALUE_BLOB } kind;
    union {
        int64_t integer;
        double real;
        const char *text; // null is SQL's null
        Bytes blob;
    };
} Value;

#define INTEGER(x) ((Value){VALUE_INTEGER, .integer = (int64_t)(x)})
#define REAL(x) ((Value){VALUE_REAL, .real = (x)})
#define TEXT(x) ((Value){VALUE_TEXT, .text = (x)})
#define BLOB(x) ((Value){VALUE_BLOB, .blob = (x)})
#define INDEX_OR_NULL(x) ((x) == NONE ? TEXT(nullptr) : INTEGER(x))

// A query's results. The row_ functions take the columns of the current row in turn.
typedef struct {
    Store *store;
    sqlite3_stmt *statement; // null after a failure
    int column;
} Rows;

// `sql` must be a literal, for its address names the prepared statement.
Rows database_query(Store *store, const char *sql, const Value *values, size_t count);
#define QUERY(store, sql, ...)                                                                     \
    database_query(store, sql, (const Value[]){__VA_ARGS__},                                       \
                   sizeof((const Value[]){__VA_ARGS__}) / sizeof(Value))
// Runs a statement to its end, and gives the first column of its first row, or 0.
int64_t rows_finish(Rows rows);
#define EXECUTE(store, sql, ...) rows_finish(QUERY(store, sql, __VA_ARGS__))
void database_script(Store *store, const char *sql);

bool rows_next(Rows *rows);
int64_t row_integer(Rows *rows);
uint32_t row_index(Rows *rows); // NONE for null
double row_real(Rows *rows);
const char *row_text(Rows *rows, Arena *arena);          // null for null
const char *row_required_text(Rows *rows, Arena *arena); // "" for null
Bytes row_blob(Rows *rows);                              // until the next row

void database_damaged(Store *store, const char *what);
// Whether all went well since the last call. Inside a transaction, a failure stays until it ends.
bool database_finish(Store *store, Error *error);
// What SQLite is given to open or attach. Nothing in the path is taken for a parameter.
const char *database_uri(Arena *arena, const char *path);

// Works out the columns of `findings` that follow from its cases, sightings and history.
#define REFRESH_FINDINGS                                                                           \
    "UPDATE main.findings AS f SET"                                                                \
    " verdict = coalesce((SELECT verdict FROM main.cases"                                          \
    "   WHERE finding = f.id AND role = 'smallest'), f.verdict),"                                  \
    " (seen, first_seen, last_seen) = (SELECT total(count), min(first_seen), max(last_seen)"       \
    "   FROM main.sightings WHERE finding = f.id),"                                                \
    " first_run = (SELECT run FROM main.sightings WHERE finding = f.id"                            \
    "   ORDER BY first_seen LIMIT 1),"                                                             \
    " note = (SELECT note FROM main.history WHERE finding = f.id AND note IS NOT NULL"             \
    "   ORDER BY at DESC, state LIMIT 1),"                                                         \
    " state = coalesce((SELECT iif(state = 'fixed' AND at < (SELECT max(last_seen)"                \
    "     FROM main.sightings WHERE finding = f.id), 'regressed', state)"                          \
    "   FROM main.history WHERE finding = f.id ORDER BY at DESC, history.state LIMIT 1), 'new')"

// Columns that hold JSON.
const char *strings_to_json(Arena *arena, const Strings *strings);
Strings strings_from_json(Arena *arena, const char *text);
const char *profile_to_json(Arena *arena, const Profile *profile);
bool profile_from_json(const char *text, Profile *profile);

// The names that the database gives to the values of an enum.
extern const char *const allowed_kind_names[4];
extern const char *const tolerance_names[4];
