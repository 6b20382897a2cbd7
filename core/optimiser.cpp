#include "core/optimiser.h"

#include <spirv-tools/optimizer.hpp>

OptimiserOutcome optimiser_run(const OptimiserRequest *request) {
    spvtools::Optimizer optimiser(SPV_ENV_UNIVERSAL_1_6); // as the spirv-opt command does
    optimiser.SetMessageConsumer(
        [request](spv_message_level_t, const char *, const spv_position_t &, const char *message) {
            if (request->on_message)
                request->on_message(request->context, message);
        });
    for (size_t i = 0; i < request->flag_count; i++)
        if (!optimiser.RegisterPassFromFlag(request->flags[i]))
            return OPTIMISER_BAD_FLAG;
    if (request->on_pass)
        for (const char *name : optimiser.GetPassNames())
            request->on_pass(request->context, name);
    if (!request->words)
        return OPTIMISER_DONE;

    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    std::vector<uint32_t> result;
    if (!optimiser.Run(request->words, request->word_count, &result, options))
        return OPTIMISER_FAILED;
    request->on_module(request->context, result.data(), result.size());
    return OPTIMISER_DONE;
}
