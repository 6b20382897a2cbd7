// Small findings and runs for the store's tests.
#pragma once

#include "reports/store/store.h"
#include "tests/support/support.h"

// Fails the test with the message in `error`, which the caller declares.
#define SUCCEEDS(call) cr_assert(call, "%s", error.message)

const char *path_of(const char *name); // in test_folder()
Store *open_store(const char *name, StoreMode mode);
TargetRecord some_target(void);
Run start_run(Store *store);
// A reduced mismatch, whose shader grows with `statements`.
FindingCase some_case(uint32_t statements);
void discover(Store *store, const Run *run, const char *signature, uint32_t statements);
Finding finding_named(Store *store, const char *name);
void mark(Store *store, const char *name, FindingState state, const char *note);
// Every row of a statement, a line each, by SQLite alone.
const char *sql(const char *name, const char *statement);
