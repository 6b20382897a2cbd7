// Recognises or reduces a failure.
#include "harness/campaign/failure.h"

#include "harness/reduction/signature.h"

enum { MAX_OTHER_BUGS = 4 }; // from one reduction

Bytes failure_pack(Arena *arena, const Case *test_case, const Verdict *verdict) {
    Codec codec = codec_writer(arena);
    Bytes encoded = case_encode(arena, test_case);
    Verdict copy = *verdict;
    codec_bytes(&codec, &encoded);
    codec_verdict(&codec, &copy);
    return codec_result(&codec);
}

bool failure_unpack(Arena *arena, Bytes packed, FindingCase *out, Error *error) {
    Codec codec = codec_reader(arena, packed);
    Bytes encoded = {};
    *out = (FindingCase){};
    codec_bytes(&codec, &encoded);
    codec_verdict(&codec, &out->verdict);
    return case_decode(arena, encoded, &out->test_case, error);
}

TargetRecord target_record(Arena *arena, const Target *target) {
    const TargetSpec *spec = &target->spec;
    return (TargetRecord){.name = arena_strdup(arena, target->name),
                          .version = arena_strdup(arena, target->version),
                          .via = spec->via,
                          .backend = spec->backend,
                          .env = spec->env,
                          .label = spec->label,
                          .validator = spec->validator,
                          .passes = spec->passes,
                          .skip_passes = spec->skip_passes,
                          .compile_only = spec->compile_only,
                          .timeout = spec->timeout,
                          .tolerance = spec->tolerance,
                          .profile = target->profile};
}

TargetRecord *target_records(Arena *arena, const TargetSpecs *specs, Error *error) {
    Target **targets = targets_open(arena, specs, ISOLATE_ALL, error);
    if (!targets)
        return nullptr;
    TargetRecord *records = NEW_ARRAY(arena, TargetRecord, specs->count);
    for (uint32_t i = 0; i < specs->count; i++)
        records[i] = target_record(arena, targets[i]);
    targets_close(targets, specs->count);
    return records;
}

const char *signature_unreduced(Arena *arena, const Verdict *verdict) {
    return arena_printf(arena, "not reduced: %s", signature_key(arena, verdict));
}

void codec_diagnosis(Codec *codec, Diagnosis *diagnosis) {
    codec_string(codec, &diagnosis->signature);
    codec_bytes(codec, &diagnosis->smallest);
    codec_bytes(codec, &diagnosis->original);
    codec_bool(codec, &diagnosis->reduced);
    CODEC_LIST(codec, &diagnosis->others);
    for (uint32_t i = 0; i < diagnosis->others.count; i++)
        codec_bytes(codec, &diagnosis->others.items[i]);
}

Diagnosis diagnosis_unreduced(Arena *arena, Bytes packed, const Verdict *verdict) {
    return (Diagnosis){.signature = signature_unreduced(arena, verdict), .smallest = packed};
}

typedef struct {
    Arena *arena;
    Diagnosis *diagnosis;
    const ReductionOptions *options; // the caller's
} Collector;

static void keep_other_bug(void *context, const Prepared *prepared, const Verdict *verdict) {
    const Collector *collector = context;
    if (collector->options->other_bug)
        collector->options->other_bug(collector->options->context, prepared, verdict);
    if (collector->diagnosis->others.count < MAX_OTHER_BUGS)
        LIST_PUSH(collector->arena, &collector->diagnosis->others,
                  failure_pack(collector->arena, &prepared->test_case, verdict));
}

static bool ask_caller(void *context, const Prepared *prepared, const Verdict *verdict) {
    const ReductionOptions *options = ((const Collector *)context)->options;
    return !options->accepts || options->accepts(options->context, prepared, verdict);
}

static uint32_t recognise(Arena *arena, const KnownBugs *known, Target *target, Prepared *prepared,
                          Verdict *verdict) {
    if (!known->signatures.count)
        return NONE;
    const uint32_t index =
        signature_recognise(arena, &known->signatures, target, prepared, verdict);
    return index == NONE && known->may_guess
               ? signature_guess(arena, &known->signatures, target, &prepared->test_case, verdict)
               : index;
}

bool diagnose(Arena *arena, Bytes packed, Target *target, const KnownBugs *known,
              const ReductionOptions *options, Diagnosis *diagnosis, Error *error) {
    const PrepareOptions prepare = prepare_options_for(target);
    FindingCase found;
    Prepared prepared;
    if (!failure_unpack(arena, packed, &found, error) ||
        !prepare_frozen(arena, &found.test_case, &prepare, &prepared, error))
        return false;
    const uint32_t recognised = recognise(arena, known, target, &prepared, &found.verdict);
    if (recognised != NONE) {
        *diagnosis = (Diagnosis){.signature = known->signatures.items[recognised]};
        return true;
    }
    const Bytes unexplained = failure_pack(arena, &prepared.test_case, &found.verdict);
    *diagnosis = diagnosis_unreduced(arena, unexplained, &found.verdict);
    if (!options)
        return true;

    ReductionOptions reducing = *options;
    if (!prepared.test_case.choices.streams[STREAM_STRUCTURE].size)
        reducing.generator = nullptr;
    reducing.other_bug = keep_other_bug;
    reducing.accepts = ask_caller;
    reducing.context = &(Collector){arena, diagnosis, options};
    const Reduction small = reduce_finding(arena, &prepared, &found.verdict, target, &reducing);
    diagnosis->smallest = failure_pack(arena, &small.prepared.test_case, &small.verdict);
    diagnosis->original = unexplained;
    diagnosis->reduced = small.finished;
    // What is left of an unfinished reduction is mostly chance, and would make a finding of each.
    if (small.finished)
        diagnosis->signature = signature_of(arena, &small.prepared.test_case, &small.verdict);
    return true;
}
