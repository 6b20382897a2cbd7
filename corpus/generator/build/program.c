// Builds a whole program: its swarm of habits, its interface, and main.
#include "corpus/generator/build/builder.h"

constexpr uint32_t FIXED_INSTRUCTIONS = 14; // the capability, memory model, entry point and so on

static void gen_main(Builder *builder) {
    Program *program = builder->program;
    const Node *lane = make_lane_index(builder);
    program->lane = symbol_declare(builder, lane->shape, lane, false);
    program->lane->name = "lane";
    program->lane->fact = fact_range(0, program->lane_count - 1);
    for (uint32_t i = 0; i < builder->frame->scope.count; i++)
        builder->frame->scope.items[i]->unread = false;
    gen_stage_outputs(builder);
    for (uint32_t count = has_habit(builder, HABIT_PRIVATES) ? 1 + pick(builder, 3) : 0; count > 0;
         count--)
        gen_private(builder);
    for (uint32_t count = has_habit(builder, HABIT_BUFFER_VARIABLES) ? 1 + pick(builder, 3) : 0;
         count > 0; count--)
        gen_buffer_variable(builder);
    gen_statements(builder, UINT32_MAX);
    gen_results_of_unread(builder, 0);
    for (uint32_t i = 0; i < builder->privates.count; i++)
        if (builder->privates.items[i]->unread && !builder->privates.items[i]->buffer)
            gen_result(builder, symbol_read(builder, builder->privates.items[i]));
    gen_sure_result(builder);
    gen_stage_output_writes(builder);
}

const Program *program_build(Arena *arena, Chooser *structure, const GenerateOptions *options) {
    Program *program = NEW(arena, Program);
    program->shapes.arena = arena;
    Routine *main_routine = NEW(arena, Routine);
    main_routine->has_effects = true;
    Frame frame = {.routine = main_routine, .at = {.block = &main_routine->body, .repeats = 1}};
    Builder builder = {.arena = arena,
                       .chooser = structure,
                       .options = options,
                       .program = program,
                       .frame = &frame,
                       .size = FIXED_INSTRUCTIONS,
                       .level_limit = LEVEL_VARYING};
    gen_swarm(&builder);
    gen_buffers(&builder);
    gen_main(&builder);
    if (program->lane->home == HOME_PRIVATE)
        LIST_PUSH(arena, &program->globals, program->lane);
    main_routine->index = program->routines.count;
    LIST_PUSH(arena, &program->routines, main_routine);
    return program;
}
