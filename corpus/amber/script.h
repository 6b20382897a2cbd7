// What the two script languages share: a reader of words, the objects that a script declares, and
// the commands, each of which adds steps or expectations to the case.
#pragma once

#include "corpus/amber/amber.h"
#include "corpus/inputs/given.h"

// --- Data

typedef struct {
    uint32_t offset;
    Scalar scalar;
} DataField;

// One element of a buffer. A script gives a number for each field in turn.
typedef struct {
    const char *name;
    LIST(DataField) fields;
    uint32_t size, alignment;
    const Format *format; // that it has as a texel, or null
} DataType;

// A script may use one buffer in several ways. Each is a resource, and copies keep them alike.
typedef enum { VIEW_BUFFER, VIEW_IMAGE, VIEW_TEXELS, VIEW_COUNT } View;

typedef struct {
    const char *name;
    DataType type;
    LIST(uint8_t) bytes; // before the first step
    Image image;         // a width of 0 if it has no shape
    uint32_t resources[VIEW_COUNT];
    uint32_t fresh;         // 1 << View for those that hold its present contents; 0 if unused yet
    bool is_attached;       // as a colour attachment
    bool is_written;        // by a step
    const char *undrawn;    // the topology of a draw whose pixels it lacks, or null
    uint32_t watched_from;  // its first expectation that is about the present contents, or NONE
    uint32_t element_count; // that VkScript asked for before the type was known
} Buffer;

// --- Pipelines

typedef enum { SOURCE_GLSL, SOURCE_TEXT, SOURCE_HEX, SOURCE_BINARY } SourceKind;

typedef struct {
    const char *name;
    Stage stage; // STAGE_OTHER for a module of several
    SourceKind kind;
    Bytes source;
    uint32_t version, line;
    Strings passes;  // of spirv-opt
    Shader compiled; // no words until it is first run
} ScriptShader;

typedef struct {
    ScriptShader *shader; // or null
    const char *entry;
    Specialisations specialisations;
} Attachment;

typedef struct {
    uint32_t set, binding, element;
    Buffer *buffer; // or null
    View view;
    uint32_t sampler; // a resource, or NONE
    uint32_t offset, range;
    bool is_writable;
} Descriptor;

// A colour attachment or a vertex attribute.
typedef struct {
    uint32_t location;
    Buffer *buffer;
    const Format *format;
    uint32_t offset, stride;
    bool is_by_instance;
} Located;

typedef LIST(Located) LocatedList;

typedef struct {
    const char *name;
    bool is_graphics;
    Attachment stages[STAGE_OTHER];
    LIST(Descriptor) descriptors;
    Buffer *push_constants, *indices;
    LocatedList colours, attributes;
    uint32_t width, height;
    bool has_viewport;
    double viewport[4], depth_range[2];
    float clear_colour[4];
} Pipeline;

typedef struct {
    const Reader *reader;
    Arena *arena;
    Bailout bailout;
    Case *test_case;
    char *at; // the text not yet read
    uint32_t line;
    uint64_t bytes;  // of all buffers and resources
    uint64_t pixels; // that draws have looked at
} Script;

// --- words.c. Commas and brackets count as spaces.

[[noreturn]] void script_error(Script *script, const char *format, ...) PRINTF_LIKE(2, 3);
[[noreturn]] void script_unsupported(Script *script, const char *format, ...) PRINTF_LIKE(2, 3);
// Passes on the failure that a call left in the reader's Error.
[[noreturn]] void script_failed(Script *script);

bool line_has_more(Script *script);
bool next_line(Script *script); // to the next word on any line; false at the end of the text
void end_line(Script *script);
const char *take_word(Script *script, const char *what);
bool accept_word(Script *script, const char *word);
void expect_word(Script *script, const char *word);
// `words` is separated by spaces.
uint32_t word_index(const char *word, const char *words); // or NONE
uint32_t take_choice(Script *script, const char *words);
bool number_is_next(Script *script);
Number take_number(Script *script);
double take_real(Script *script);
uint32_t take_count(Script *script);
uint64_t take_bits(Script *script, Scalar scalar);
uint64_t script_real_bits(Scalar scalar, double value); // Amber rounds a half towards zero
// The following lines, up to one that starts with `end`, which is left unread.
char *take_lines_until(Script *script, const char *end);

// --- data.c

bool type_of_amberscript(Script *script, const char *name, bool std140, DataType *type);
DataType type_of_vkscript(Script *script, const char *name, bool std140);
DataType type_of_format(Script *script, const char *name);
// `offset` is NONE to place it by the usual rules.
void type_add_member(Script *script, DataType *whole, const DataType *member, uint32_t offset);
uint64_t type_field_offset(const DataType *type, uint64_t index); // counting through elements
Scalar type_field_scalar(const DataType *type, uint64_t index);
// Numbers to the end of the line, or up to END if `until_end`, as whole elements.
Bytes take_data(Script *script, const DataType *type, bool until_end);
Bytes make_series(Script *script, const DataType *type, uint64_t elements, bool rises);
uint8_t *script_memory(Script *script, uint64_t size); // zeroed, and within the limits

// --- buffers.c

Buffer *buffer_create(Script *script, const char *name);
void buffer_grow(Script *script, Buffer *buffer, uint64_t size);
void buffer_write(Script *script, Buffer *buffer, uint32_t offset, Bytes bytes);
void buffer_copy(Script *script, Buffer *from, Buffer *to);
// The resource that holds its contents, for a step that is added next.
uint32_t buffer_for_reading(Script *script, Buffer *buffer, View view);
uint32_t buffer_for_writing(Script *script, Buffer *buffer, View view);
uint32_t buffer_watch(Script *script, Buffer *buffer); // for an expectation that is added next
void script_add_step(Script *script, Step step);
// A stage's input records, or with null its output records. Returns the resource.
uint32_t script_add_records(Script *script, const uint8_t *inputs, uint32_t stride, uint32_t lanes);

// --- pipelines.c

Pipeline pipeline_with_defaults(const char *name, bool is_graphics);
void pipeline_bind(Script *script, Pipeline *pipeline, Descriptor descriptor);
void pipeline_size_attachments(Script *script, Pipeline *pipeline);
ScriptShader passthrough_shader(const char *name);
Shader pipeline_shader(Script *script, const Pipeline *pipeline, Stage stage);
uint32_t pipeline_list_shader(Script *script, const Shader *shader); // its index in the case
// A step for one stage, with its resources up to date.
Step pipeline_step(Script *script, const Pipeline *pipeline, const Shader *shader);
void pipeline_dispatch(Script *script, const Pipeline *pipeline); // takes the three counts
void pipeline_clear(Script *script, const Pipeline *pipeline);

// --- draws.c

// Left, top, width and height, where the framebuffer runs from -1 to 1. `cells` has the columns
// and rows of a grid, and is null for a plain rectangle.
void draw_grid(Script *script, const Pipeline *pipeline, const double rectangle[4],
               const uint32_t *cells);

typedef struct {
    const char *topology;
    bool is_indexed;
    uint32_t first, count; // a count of NONE runs to the end
    uint32_t first_instance, instances;
} ArrayDraw;

void draw_arrays(Script *script, const Pipeline *pipeline, ArrayDraw command);

// --- expectations.c

typedef struct {
    uint32_t count;
    double values[4];
    bool is_percent[4];
} Tolerances;

typedef enum {
    COMPARE_EQUAL,
    COMPARE_NOT_EQUAL,
    COMPARE_LESS,
    COMPARE_LESS_OR_EQUAL,
    COMPARE_GREATER,
    COMPARE_GREATER_OR_EQUAL,
} Comparison;

Tolerances take_tolerances(Script *script);
// Takes the values. `tolerances` may be null.
void expect_values(Script *script, Buffer *buffer, const DataType *type, uint32_t offset,
                   Comparison comparison, const Tolerances *tolerances);
// The rectangle is left, top, width and height, in pixels.
void expect_colour(Script *script, Buffer *buffer, const uint32_t rectangle[4],
                   const double *colour, uint32_t channels, const Tolerances *tolerances);
void expect_same(Script *script, Buffer *first, Buffer *second);

// --- The languages

void read_amberscript(Script *script);
void read_vkscript(Script *script);
void require_feature(Script *script, const char *name);
