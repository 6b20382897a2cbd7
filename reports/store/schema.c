// The tables, as docs/schema.md describes them. A change to them raises SCHEMA_VERSION, and brings
// older files up to date when they are opened.
#include "reports/store/database.h"

const char *const allowed_kind_names[] = {
    [ALLOWED_EXACT] = "exact",
    [ALLOWED_RANGE] = "range",
    [ALLOWED_LOOSE] = "loose",
    [ALLOWED_POISON] = "poison",
};

const char *const tolerance_names[] = {
    [TOLERANCE_VULKAN] = "vulkan",
    [TOLERANCE_HIGHP] = "highp",
    [TOLERANCE_EXACT] = "exact",
    [TOLERANCE_ULP] = "ulp",
};

const char store_schema[] =
    "CREATE TABLE targets (\n"
    "  id INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE,\n"
    "  name TEXT NOT NULL, version TEXT NOT NULL,\n"
    "  via TEXT NOT NULL, backend TEXT NOT NULL, env TEXT NOT NULL,\n"
    "  label TEXT, validator TEXT, passes TEXT, skip_passes TEXT,\n"
    "  compile_only INTEGER NOT NULL, timeout REAL NOT NULL,\n"
    "  tolerance TEXT NOT NULL, tolerance_ulp INTEGER NOT NULL, profile TEXT NOT NULL);\n"

    "CREATE TABLE runs (\n"
    "  id INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE,\n"
    "  command TEXT NOT NULL, arguments TEXT NOT NULL,\n"
    "  host TEXT NOT NULL, pid INTEGER NOT NULL, shdiff_version TEXT NOT NULL,\n"
    "  started REAL NOT NULL, seconds REAL NOT NULL DEFAULT 0, ended INTEGER NOT NULL DEFAULT 0,\n"
    "  first_seed INTEGER NOT NULL, next_seed INTEGER NOT NULL,\n"
    "  shard INTEGER NOT NULL, shards INTEGER NOT NULL, jobs INTEGER NOT NULL,\n"
    "  cases INTEGER NOT NULL DEFAULT 0, instructions INTEGER NOT NULL DEFAULT 0,\n"
    "  sampled_cases INTEGER NOT NULL DEFAULT 0);\n"

    "CREATE TABLE run_targets (\n"
    "  run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL,\n"
    "  target INTEGER NOT NULL REFERENCES targets,\n"
    "  agree INTEGER NOT NULL, mismatch INTEGER NOT NULL, weakened INTEGER NOT NULL,\n"
    "  invalid INTEGER NOT NULL, rejected INTEGER NOT NULL, crash INTEGER NOT NULL,\n"
    "  timeout INTEGER NOT NULL, unsupported INTEGER NOT NULL, inconclusive INTEGER NOT NULL,\n"
    "  undefined INTEGER NOT NULL, unconfirmed_cases INTEGER NOT NULL,\n"
    "  checked INTEGER NOT NULL, unchecked INTEGER NOT NULL,\n"
    "  checked_floats INTEGER NOT NULL, unchecked_floats INTEGER NOT NULL,\n"
    "  unconfirmed INTEGER NOT NULL,\n"
    "  PRIMARY KEY (run, position)) WITHOUT ROWID;\n"

    "CREATE TABLE coverage (\n"
    "  run INTEGER NOT NULL REFERENCES runs, operation TEXT NOT NULL, type TEXT NOT NULL,\n"
    "  exercised INTEGER NOT NULL, checked INTEGER NOT NULL,\n"
    "  PRIMARY KEY (run, operation, type)) WITHOUT ROWID;\n"

    "CREATE TABLE findings (\n"
    "  id INTEGER PRIMARY KEY, signature TEXT NOT NULL UNIQUE,\n"
    "  signature_version INTEGER NOT NULL, verdict TEXT NOT NULL,\n"
    "  state TEXT NOT NULL DEFAULT 'new', note TEXT, seen INTEGER NOT NULL DEFAULT 0,\n"
    "  first_seen REAL, last_seen REAL, first_run INTEGER REFERENCES runs);\n"
    "CREATE INDEX findings_by_run ON findings (first_run);\n"

    "CREATE TABLE sightings (\n"
    "  finding INTEGER NOT NULL REFERENCES findings, run INTEGER NOT NULL REFERENCES runs,\n"
    "  target INTEGER NOT NULL REFERENCES targets, count INTEGER NOT NULL,\n"
    "  first_seen REAL NOT NULL, last_seen REAL NOT NULL, first_case TEXT NOT NULL,\n"
    "  PRIMARY KEY (finding, run, target)) WITHOUT ROWID;\n"
    "CREATE INDEX sightings_by_run ON sightings (run);\n"

    "CREATE TABLE history (\n"
    "  finding INTEGER NOT NULL REFERENCES findings, at REAL NOT NULL, state TEXT NOT NULL,\n"
    "  command TEXT NOT NULL, note TEXT,\n"
    "  PRIMARY KEY (finding, at, state)) WITHOUT ROWID;\n"

    "CREATE TABLE sweeps (\n"
    "  target TEXT NOT NULL, version TEXT NOT NULL, builtin TEXT NOT NULL, type TEXT NOT NULL,\n"
    "  at REAL NOT NULL, result TEXT NOT NULL,\n"
    "  PRIMARY KEY (target, version, builtin, type));\n"

    "CREATE TABLE cases (\n"
    "  id INTEGER PRIMARY KEY, finding INTEGER NOT NULL REFERENCES findings, role TEXT NOT NULL,\n"
    "  target INTEGER NOT NULL REFERENCES targets, found REAL NOT NULL,\n"
    "  name TEXT NOT NULL, entry TEXT NOT NULL, stage TEXT NOT NULL,\n"
    "  reduced INTEGER NOT NULL, instructions INTEGER NOT NULL,\n"
    "  verdict TEXT NOT NULL, message TEXT, culprit TEXT, culprit_index INTEGER, passes TEXT,\n"
    "  faulty_pass TEXT, faulty_instruction TEXT, faulty_operation TEXT, faulty_id INTEGER,\n"
    "  faulty_source TEXT, vanishes_when_probed INTEGER NOT NULL,\n"
    "  lanes INTEGER NOT NULL, wrong_lanes INTEGER NOT NULL, wrong_values INTEGER NOT NULL,\n"
    "  checked INTEGER NOT NULL, unchecked INTEGER NOT NULL,\n"
    "  checked_floats INTEGER NOT NULL, unchecked_floats INTEGER NOT NULL,\n"
    "  blocks INTEGER NOT NULL, blocks_run INTEGER NOT NULL, log TEXT, bytes BLOB NOT NULL,\n"
    "  UNIQUE (finding, role));\n"

    "CREATE TABLE mismatches (\n"
    "  case_id INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,\n"
    "  site TEXT NOT NULL, position INTEGER NOT NULL,\n"
    "  lane INTEGER, x INTEGER, y INTEGER, place TEXT, type TEXT NOT NULL,\n"
    "  expected TEXT NOT NULL, actual TEXT NOT NULL, operands TEXT, rule TEXT NOT NULL,\n"
    "  resource INTEGER, byte_offset INTEGER, store INTEGER, origin INTEGER,\n"
    "  kind TEXT NOT NULL, flags INTEGER NOT NULL, nominal_bits INTEGER NOT NULL,\n"
    "  low_bits INTEGER NOT NULL, high_bits INTEGER NOT NULL, actual_bits INTEGER NOT NULL,\n"
    "  PRIMARY KEY (case_id, site, position)) WITHOUT ROWID;\n";
