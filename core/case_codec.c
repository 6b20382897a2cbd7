// The stored form of a case. Databases hold it, so a change needs a new version here, and a way to
// read every older one.
#include "core/case.h"
#include "core/codec.h"

enum { CASE_MAGIC = 0x45534143, CASE_VERSION = 1 }; // "CASE"

static void codec_shader(Codec *codec, Shader *shader) {
    codec_words(codec, &shader->words);
    codec_string(codec, &shader->glsl);
    codec_string(codec, &shader->entry);
    CODEC_FIELD(codec, shader->stage);
    codec->failed |= shader->stage > STAGE_OTHER;
    CODEC_LIST(codec, &shader->specialisations);
    for (uint32_t i = 0; i < shader->specialisations.count; i++) {
        CODEC_FIELD(codec, shader->specialisations.items[i].spec_id);
        CODEC_FIELD(codec, shader->specialisations.items[i].bits);
    }
}

static void codec_image(Codec *codec, Image *image) {
    CODEC_FIELD(codec, image->format);
    CODEC_FIELD(codec, image->dim);
    CODEC_FIELD(codec, image->width);
    CODEC_FIELD(codec, image->height);
    CODEC_FIELD(codec, image->depth);
    CODEC_FIELD(codec, image->layers);
    CODEC_FIELD(codec, image->levels);
    CODEC_FIELD(codec, image->samples);
}

static void codec_sampler(Codec *codec, Sampler *sampler) {
    CODEC_FIELD(codec, sampler->mag_filter);
    CODEC_FIELD(codec, sampler->min_filter);
    CODEC_FIELD(codec, sampler->mipmap_mode);
    CODEC_FIELD(codec, sampler->address);
    CODEC_FIELD(codec, sampler->border);
    CODEC_FIELD(codec, sampler->compare);
    CODEC_FIELD(codec, sampler->min_lod);
    CODEC_FIELD(codec, sampler->max_lod);
    codec_bool(codec, &sampler->unnormalised);
}

static void codec_resource(Codec *codec, Resource *resource) {
    CODEC_FIELD(codec, resource->kind);
    codec->failed |= resource->kind > RESOURCE_OUTPUTS;
    codec_string(codec, &resource->name);
    codec_bytes(codec, &resource->data);
    CODEC_FIELD(codec, resource->lane_offset);
    CODEC_FIELD(codec, resource->lane_stride);
    codec_bool(codec, &resource->given);
    if (resource->kind == RESOURCE_IMAGE)
        codec_image(codec, &resource->image);
    if (resource->kind == RESOURCE_SAMPLER)
        codec_sampler(codec, &resource->sampler);
    CODEC_LIST(codec, &resource->addresses);
    codec_raw(codec, resource->addresses.items, resource->addresses.count * sizeof(uint32_t));
}

static void codec_binding(Codec *codec, Binding *binding) {
    CODEC_FIELD(codec, binding->set);
    CODEC_FIELD(codec, binding->binding);
    CODEC_FIELD(codec, binding->element);
    CODEC_FIELD(codec, binding->resource);
    CODEC_FIELD(codec, binding->sampler);
    CODEC_FIELD(codec, binding->offset);
    CODEC_FIELD(codec, binding->range);
}

static void codec_step(Codec *codec, Step *step) {
    CODEC_FIELD(codec, step->kind);
    CODEC_FIELD(codec, step->shader);
    CODEC_FIELD(codec, step->extent);
    CODEC_FIELD(codec, step->instance_index);
    CODEC_FIELD(codec, step->view_index);
    CODEC_FIELD(codec, step->depth);
    CODEC_LIST(codec, &step->bindings);
    for (uint32_t i = 0; i < step->bindings.count; i++)
        codec_binding(codec, &step->bindings.items[i]);
    CODEC_FIELD(codec, step->push_constants);
    CODEC_FIELD(codec, step->inputs);
    CODEC_FIELD(codec, step->outputs);
    CODEC_FIELD(codec, step->source);
    CODEC_FIELD(codec, step->target);
    CODEC_FIELD(codec, step->source_offset);
    CODEC_FIELD(codec, step->target_offset);
    CODEC_FIELD(codec, step->size);
    CODEC_FIELD(codec, step->location);
}

static void codec_expectation(Codec *codec, Expectation *expectation) {
    CODEC_FIELD(codec, expectation->kind);
    CODEC_FIELD(codec, expectation->resource);
    CODEC_FIELD(codec, expectation->offset);
    CODEC_FIELD(codec, expectation->count);
    CODEC_FIELD(codec, expectation->stride);
    CODEC_FIELD(codec, expectation->other);
    codec_allowed(codec, &expectation->allowed);
    CODEC_FIELD(codec, expectation->line);
}

static void codec_case(Codec *codec, Case *test_case) {
    codec_string(codec, &test_case->name);
    CODEC_FIELD(codec, test_case->seed);
    CODEC_LIST(codec, &test_case->shaders);
    for (uint32_t i = 0; i < test_case->shaders.count; i++)
        codec_shader(codec, &test_case->shaders.items[i]);
    CODEC_LIST(codec, &test_case->resources);
    for (uint32_t i = 0; i < test_case->resources.count; i++)
        codec_resource(codec, &test_case->resources.items[i]);
    CODEC_LIST(codec, &test_case->steps);
    for (uint32_t i = 0; i < test_case->steps.count; i++)
        codec_step(codec, &test_case->steps.items[i]);
    CODEC_LIST(codec, &test_case->expectations);
    for (uint32_t i = 0; i < test_case->expectations.count; i++)
        codec_expectation(codec, &test_case->expectations.items[i]);
    codec_string(codec, &test_case->passes);
    for (uint32_t i = 0; i < STREAM_COUNT; i++)
        codec_bytes(codec, &test_case->choices.streams[i]);
}

Bytes case_encode(Arena *arena, const Case *test_case) {
    Codec codec = codec_writer(arena);
    uint32_t header[] = {CASE_MAGIC, CASE_VERSION};
    CODEC_FIELD(&codec, header);
    Case copy = *test_case;
    codec_case(&codec, &copy);
    return codec_result(&codec);
}

bool case_decode(Arena *arena, Bytes bytes, Case *out, Error *error) {
    Codec codec = codec_reader(arena, bytes);
    uint32_t header[2] = {};
    CODEC_FIELD(&codec, header);
    if (header[0] == CASE_MAGIC && header[1] > CASE_VERSION)
        return fail(error, ERROR_INPUT, "this case was stored by a newer release of shdiff");
    *out = (Case){};
    codec_case(&codec, out);
    if (header[0] != CASE_MAGIC || codec.failed || out->shaders.count == 0)
        return fail(error, ERROR_INPUT, "this stored case is damaged");
    for (uint32_t i = 0; i < out->shaders.count; i++)
        if (!shader_parse(arena, &out->shaders.items[i], error))
            return false;
    return case_is_bound(out, error);
}
