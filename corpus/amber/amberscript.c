// AmberScript: the top level, and the commands that run, clear, copy and expect.
#include "corpus/amber/names.h"

enum { MAX_REPEATED_BYTES = 16 << 20 }; // of text that REPEAT reads again

static void read_rectangle(Script *script, const Pipeline *pipeline, bool is_grid) {
    const double sides[] = {pipeline->width, pipeline->height};
    double rectangle[4];
    for (uint32_t i = 0; i < 4; i++) {
        if (i % 2 == 0)
            expect_word(script, i ? "SIZE" : "POS");
        rectangle[i] = take_real(script) / sides[i % 2] * 2 - (i < 2);
    }
    uint32_t cells[] = {1, 1};
    if (is_grid)
        expect_word(script, "CELLS");
    for (uint32_t i = 0; is_grid && i < 2; i++)
        cells[i] = take_count(script);
    draw_grid(script, pipeline, rectangle, is_grid ? cells : nullptr);
}

static void read_array(Script *script, const Pipeline *pipeline) {
    expect_word(script, "AS");
    ArrayDraw draw = {take_word(script, "the topology"), .count = NONE, .instances = 1};
    draw.is_indexed = accept_word(script, "INDEXED");
    uint32_t *const numbers[] = {&draw.first, &draw.count, &draw.first_instance, &draw.instances};
    while (line_has_more(script)) {
        const uint32_t which = take_choice(script, "START_IDX COUNT START_INSTANCE INSTANCE_COUNT");
        *numbers[which] = take_count(script);
    }
    draw_arrays(script, pipeline, draw);
}

static void read_run(const Names *names) {
    enum { RECTANGLE, GRID, ARRAY };
    Script *script = names->script;
    accept_word(script, "TIMED_EXECUTION");
    const Pipeline *pipeline = names_take(names, NAME_PIPELINE);
    if (!pipeline->is_graphics) {
        pipeline_dispatch(script, pipeline);
        return;
    }
    const uint32_t shape = take_choice(script, "DRAW_RECT DRAW_GRID DRAW_ARRAY");
    if (shape == ARRAY)
        read_array(script, pipeline);
    else
        read_rectangle(script, pipeline, shape == GRID);
}

static void read_colour_expectation(Script *script, Buffer *buffer, uint32_t x) {
    uint32_t rectangle[4] = {x, take_count(script)};
    expect_word(script, "SIZE");
    rectangle[2] = take_count(script);
    rectangle[3] = take_count(script);
    const uint32_t channels = 3 + take_choice(script, "EQ_RGB EQ_RGBA");
    double colour[4];
    for (uint32_t i = 0; i < channels; i++)
        colour[i] = take_count(script) / 255.0;
    const Tolerances tolerances =
        accept_word(script, "TOLERANCE") ? take_tolerances(script) : (Tolerances){};
    expect_colour(script, buffer, rectangle, colour, channels, &tolerances);
}

static void read_expectation(const Names *names) {
    Script *script = names->script;
    Buffer *buffer = names_take(names, NAME_BUFFER);
    if (accept_word(script, "EQ_BUFFER")) {
        expect_same(script, buffer, names_take(names, NAME_BUFFER));
        return;
    }
    if (!accept_word(script, "IDX"))
        script_unsupported(script, "EXPECT %s", take_word(script, "IDX"));
    const uint32_t index = take_count(script);
    if (number_is_next(script)) {
        read_colour_expectation(script, buffer, index);
        return;
    }
    const bool is_fuzzy = accept_word(script, "TOLERANCE");
    const Tolerances tolerances = is_fuzzy ? take_tolerances(script) : (Tolerances){};
    const Comparison comparison = take_choice(script, is_fuzzy ? "EQ" : "EQ NE LT LE GT GE");
    expect_values(script, buffer, &buffer->type, index, comparison, &tolerances);
}

// What may also stand in a REPEAT.
static void read_command(const Names *names) {
    Script *script = names->script;
    if (accept_word(script, "RUN")) {
        read_run(names);
    } else if (accept_word(script, "EXPECT")) {
        read_expectation(names);
    } else if (accept_word(script, "COPY")) {
        Buffer *from = names_take(names, NAME_BUFFER);
        expect_word(script, "TO");
        buffer_copy(script, from, names_take(names, NAME_BUFFER));
    } else if (accept_word(script, "CLEAR")) {
        pipeline_clear(script, names_take(names, NAME_PIPELINE));
    } else if (accept_word(script, "CLEAR_COLOR")) {
        Pipeline *pipeline = names_take(names, NAME_PIPELINE);
        for (uint32_t i = 0; i < 4; i++)
            pipeline->clear_colour[i] = (float)(take_real(script) / 255);
    } else if (accept_word(script, "CLEAR_DEPTH") || accept_word(script, "CLEAR_STENCIL")) {
        names_take(names, NAME_PIPELINE); // which has no depth buffer, or it would not be there
        take_real(script);
    } else {
        script_unsupported(script, "%s", take_word(script, "a command"));
    }
}

static void read_repeat(const Names *names, uint64_t *repeated) {
    Script *script = names->script;
    const uint32_t count = take_count(script);
    if (count == 0)
        script_error(script, "REPEAT needs a count above 0");
    char *const start = script->at;
    const uint32_t line = script->line;
    for (uint32_t i = 0; i < count; i++) {
        script->at = start;
        script->line = line;
        for (end_line(script); next_line(script) && !accept_word(script, "END"); end_line(script))
            read_command(names);
        *repeated += (uint64_t)(script->at - start) + 1;
        if (*repeated > MAX_REPEATED_BYTES)
            script_unsupported(script, "REPEAT %u", count);
    }
}

void read_amberscript(Script *script) {
    enum { SHADER, BUFFER, IMAGE, SAMPLER, STRUCT, VIRTUAL_FILE, PIPELINE, DERIVE, REPEAT };
    static const char *const keywords[] = {"SHADER",
                                           "BUFFER",
                                           "IMAGE",
                                           "SAMPLER",
                                           "STRUCT",
                                           "VIRTUAL_FILE",
                                           "PIPELINE",
                                           "DERIVE_PIPELINE",
                                           "REPEAT",
                                           "DEVICE_FEATURE",
                                           "DEVICE_EXTENSION",
                                           "INSTANCE_EXTENSION",
                                           "DEVICE_PROPERTY",
                                           "SET"};
    Names names = {.script = script};
    uint64_t repeated = 0;
    for (; next_line(script); end_line(script)) {
        size_t keyword = 0;
        while (keyword < COUNT_OF(keywords) && !accept_word(script, keywords[keyword]))
            keyword++;
        switch (keyword) {
        case SHADER: declare_shader(&names); break;
        case BUFFER:
        case IMAGE: declare_buffer(&names, keyword == IMAGE); break;
        case SAMPLER: declare_sampler(&names); break;
        case STRUCT: declare_structure(&names); break;
        case VIRTUAL_FILE: declare_file(&names); break;
        case PIPELINE:
        case DERIVE: declare_pipeline(&names, keyword == DERIVE); break;
        case REPEAT: read_repeat(&names, &repeated); break;
        case COUNT_OF(keywords): read_command(&names); break;
        default:
            while (line_has_more(script))
                require_feature(script, take_word(script, "a name"));
        }
    }
}
