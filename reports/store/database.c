// Opens the database, refusing what is not ours, and runs statements and transactions on it.
#include "reports/store/database.h"

#include "core/text_file.h"

#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUSY_MILLISECONDS = 60000 };

// A reader's transaction is never ended, so its view stays as it was.
static const char reader_settings[] = "PRAGMA query_only = ON; BEGIN; SELECT count(*) FROM runs";
// A run writes the same few pages all night, so its log is kept short.
static const char writer_settings[] = "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;"
                                      "PRAGMA wal_autocheckpoint = 64;"
                                      "PRAGMA journal_size_limit = 524288";

static bool has_failed(const Store *store) {
    return store->failure.kind != ERROR_NONE;
}

static void note_failure(Store *store) {
    if (has_failed(store))
        return;
    const int code = sqlite3_errcode(store->database);
    const int cause = sqlite3_system_errno(store->database);
    const char *message = sqlite3_errmsg(store->database);
    if (code == SQLITE_NOTADB)
        error_set(&store->failure, ERROR_INPUT, "%s: not a database", store->path);
    else if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause)
        error_set(&store->failure, ERROR_INPUT, "%s: %s: %s", store->path, message,
                  strerror(cause));
    else
        error_set(&store->failure, ERROR_INPUT, "%s: %s", store->path, message);
}

void database_damaged(Store *store, const char *what) {
    if (!has_failed(store))
        error_set(&store->failure, ERROR_INPUT, "%s is damaged: %s", store->path, what);
}

bool database_finish(Store *store, Error *error) {
    if (!has_failed(store))
        return true;
    *error = store->failure;
    if (store->depth == 0)
        store->failure.kind = ERROR_NONE;
    return false;
}

void database_script(Store *store, const char *sql) {
    if (!has_failed(store) &&
        sqlite3_exec(store->database, sql, nullptr, nullptr, nullptr) != SQLITE_OK)
        note_failure(store);
}

static sqlite3_stmt *prepared(Store *store, const char *sql) {
    for (uint32_t i = 0; i < store->statements.count; i++)
        if (store->statements.items[i].sql == sql)
            return store->statements.items[i].statement;
    sqlite3_stmt *statement = nullptr;
    if (sqlite3_prepare_v2(store->database, sql, -1, &statement, nullptr) == SQLITE_OK)
        LIST_PUSH(store->arena, &store->statements, (CachedStatement){sql, statement});
    return statement;
}

static int bind(sqlite3_stmt *statement, int at, const Value *value) {
    switch (value->kind) {
    case VALUE_INTEGER: return sqlite3_bind_int64(statement, at, value->integer);
    case VALUE_REAL: return sqlite3_bind_double(statement, at, value->real);
    case VALUE_TEXT: return sqlite3_bind_text(statement, at, value->text, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(statement, at, value->blob.data, value->blob.size,
                                   SQLITE_STATIC);
    }
}

Rows database_query(Store *store, const char *sql, const Value *values, size_t count) {
    sqlite3_stmt *statement = has_failed(store) ? nullptr : prepared(store, sql);
    for (size_t i = 0; statement && i < count; i++)
        if (bind(statement, (int)i + 1, &values[i]) != SQLITE_OK)
            statement = nullptr;
    if (!statement)
        note_failure(store);
    return (Rows){store, statement, 0};
}

bool rows_next(Rows *rows) {
    if (!rows->statement)
        return false;
    rows->column = 0;
    const int result = sqlite3_step(rows->statement);
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        note_failure(rows->store);
    sqlite3_reset(rows->statement);
    rows->statement = nullptr;
    return false;
}

int64_t rows_finish(Rows rows) {
    const int64_t first = rows_next(&rows) ? row_integer(&rows) : 0;
    while (rows_next(&rows)) {
    }
    return first;
}

int64_t row_integer(Rows *rows) {
    return sqlite3_column_int64(rows->statement, rows->column++);
}

uint32_t row_index(Rows *rows) {
    const bool absent = sqlite3_column_type(rows->statement, rows->column) == SQLITE_NULL;
    const int64_t index = row_integer(rows);
    return absent ? NONE : (uint32_t)index;
}

double row_real(Rows *rows) {
    return sqlite3_column_double(rows->statement, rows->column++);
}

const char *row_text(Rows *rows, Arena *arena) {
    return arena_strdup(arena, (const char *)sqlite3_column_text(rows->statement, rows->column++));
}

const char *row_required_text(Rows *rows, Arena *arena) {
    const char *text = row_text(rows, arena);
    return text ? text : "";
}

Bytes row_blob(Rows *rows) {
    const uint8_t *data = sqlite3_column_blob(rows->statement, rows->column);
    return (Bytes){data, (size_t)sqlite3_column_bytes(rows->statement, rows->column++)};
}

void store_begin(Store *store) {
    if (store->depth++ == 0)
        database_script(store, "BEGIN IMMEDIATE");
}

bool store_commit(Store *store, Error *error) {
    if (--store->depth == 0) {
        database_script(store, "COMMIT");
        if (!sqlite3_get_autocommit(store->database))
            sqlite3_exec(store->database, "ROLLBACK", nullptr, nullptr, nullptr);
        arena_reset(store->scratch);
    }
    return database_finish(store, error);
}

// A reader makes files beside the database. Where it may not, and no writer has left a log there,
// the database is read as a plain file.
static bool is_read_only_copy(Arena *arena, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) && access(path_beside(arena, real, "."), W_OK) != 0 &&
           !file_exists(arena_printf(arena, "%s-wal", real));
}

const char *database_uri(Arena *arena, const char *path) {
    Text uri = {};
    text_append(arena, &uri, path[0] == '/' ? "file://" : "file:./");
    for (const char *at = path; *at; at++)
        text_append(arena, &uri, strchr("%?#", *at) ? "%%%02x" : "%c", *at);
    if (is_read_only_copy(arena, path))
        text_append(arena, &uri, "?immutable=1");
    return text_string(&uri);
}

static void connect_to(Store *store, const char *name, int flags) {
    if (sqlite3_open_v2(name, &store->database, flags, nullptr) != SQLITE_OK) {
        note_failure(store);
        return;
    }
    sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS);
    // The file may come from anyone, so nothing in it is run; nor is it written until it is known.
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

static void disconnect(Store *store) {
    for (uint32_t i = 0; i < store->statements.count; i++)
        sqlite3_finalize(store->statements.items[i].statement);
    store->statements.count = 0;
    sqlite3_close(store->database);
}

static void check_identity(Store *store, int64_t application, int64_t version) {
    if (application != APPLICATION_ID || version < 1)
        error_set(&store->failure, ERROR_INPUT, "%s: a database, but not one of shdiff's",
                  store->path);
    else if (version > SCHEMA_VERSION)
        error_set(&store->failure, ERROR_INPUT,
                  "%s is from a newer shdiff: its schema is version %lld, and this one reads up "
                  "to %d",
                  store->path, (long long)version, SCHEMA_VERSION);
}

// Any statement may roll a journal back or make a log beside the file, so the header is read first.
// That goes through SQLite's descriptor, since closing another would drop this process's locks.
static void check_header(Store *store) {
    enum { USER_VERSION_WORD = 15, APPLICATION_ID_WORD = 17, HEADER_WORDS = 25 };
    static const char magic[] = "SQLite format 3";
    sqlite3_file *file = nullptr;
    sqlite3_int64 size = 0;
    uint32_t header[HEADER_WORDS] = {};
    if (has_failed(store) ||
        sqlite3_file_control(store->database, "main", SQLITE_FCNTL_FILE_POINTER, &file) ||
        file->pMethods->xFileSize(file, &size) || size == 0)
        return;
    if (file->pMethods->xRead(file, header, sizeof header, 0) != SQLITE_OK ||
        memcmp(header, magic, sizeof magic) != 0)
        error_set(&store->failure, ERROR_INPUT, "%s: not a database", store->path);
    else
        check_identity(store, be32toh(header[APPLICATION_ID_WORD]),
                       be32toh(header[USER_VERSION_WORD]));
}

// Fails unless the file is ours or holds nothing yet. Its log may know better than its header.
static bool is_blank(Store *store) {
    Rows rows = database_query(store,
                               "SELECT application_id, user_version,"
                               " (SELECT count(*) FROM sqlite_schema)"
                               " FROM pragma_application_id, pragma_user_version",
                               nullptr, 0);
    bool blank = false;
    while (rows_next(&rows)) {
        const int64_t application = row_integer(&rows), version = row_integer(&rows);
        blank = application == 0 && version == 0 && row_integer(&rows) == 0;
        if (!blank)
            check_identity(store, application, version);
    }
    return blank;
}

// SQLite does not wait for a lock here, so two runs that start together must take turns.
static void use_write_ahead_log(Store *store) {
    for (int waited = 0; waited < BUSY_MILLISECONDS; waited += sqlite3_sleep(10))
        if (sqlite3_exec(store->database, "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr) !=
            SQLITE_BUSY)
            break;
    if (sqlite3_errcode(store->database) != SQLITE_OK)
        note_failure(store);
}

// Before the log is in use, so that the header says whose file it is from the start.
static void create_tables(Store *store) {
    database_script(store, "BEGIN IMMEDIATE");
    if (is_blank(store)) { // another run may have come first
        database_script(store, store_schema);
        database_script(store, arena_printf(store->scratch,
                                            "PRAGMA application_id = %d; PRAGMA user_version = %d",
                                            APPLICATION_ID, SCHEMA_VERSION));
    }
    database_script(store, "COMMIT");
}

static bool may_be_database(const char *path, StoreMode mode, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return (errno == ENOENT && mode == STORE_CREATE) ||
               fail(error, ERROR_INPUT, "cannot open the database %s: %s", path, strerror(errno));
    // SQLite takes a file of one byte for an empty one.
    return (S_ISREG(status.st_mode) && status.st_size != 1) ||
           fail(error, ERROR_INPUT, "%s: not a database", path);
}

static void connect_to_file(Store *store, StoreMode mode) {
    connect_to(store, database_uri(store->arena, store->path),
               (mode == STORE_CREATE ? SQLITE_OPEN_CREATE : 0) | SQLITE_OPEN_READWRITE |
                   SQLITE_OPEN_URI);
    check_header(store);
    if (is_blank(store)) {
        if (mode != STORE_CREATE) { // a run was killed as it began: there is nothing to read
            disconnect(store);
            connect_to(store, ":memory:", SQLITE_OPEN_READWRITE);
        }
        create_tables(store);
    }
}

Store *store_open(const char *path, StoreMode mode, Error *error) {
    if (!may_be_database(path, mode, error))
        return nullptr;
    Arena *arena = arena_create();
    Store *store = NEW(arena, Store);
    *store = (Store){.arena = arena, .scratch = arena_create(), .path = arena_strdup(arena, path)};
    connect_to_file(store, mode);
    if (!has_failed(store)) {
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
        if (mode != STORE_READ)
            use_write_ahead_log(store);
    }
    database_script(store, mode == STORE_READ ? reader_settings : writer_settings);
    if (database_finish(store, error))
        return store;
    store_close(store);
    return nullptr;
}

void store_close(Store *store) {
    if (!store)
        return;
    disconnect(store);
    arena_destroy(store->scratch);
    arena_destroy(store->arena);
}
