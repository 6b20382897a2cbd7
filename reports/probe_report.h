// Shows what probes saw: for each name and lane, every value, site by site and in order of time.
#pragma once

#include "core/probe.h"
#include "core/results.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    const Case *original;
    const Prepared *probed; // its cells say which slots were written
    const Probes *probes;
    const Memory *memory;
    bool is_nominal; // so poison shows as such
} ProbedRun;

void probes_print(Arena *arena, FILE *out, const ProbedRun *run);
// Sets one key of `outputs` for each name: one flat list a lane.
void probes_json(Arena *arena, const ProbedRun *run, json_t *outputs);
