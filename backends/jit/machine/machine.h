// From linear code to machine code. The register allocator is the same for every instruction set,
// and drives one through this interface.
#pragma once

#include "backends/jit/ir/ir.h"

enum { FIRST_MASK_REGISTER = 32, REGISTER_COUNT = 40 };

typedef enum { IN_REGISTER, IN_FRAME, IN_LITERAL } LocationKind;

typedef struct {
    LocationKind kind;
    uint32_t index; // a register, an offset in the frame, or the literal's Value
} Location;

typedef struct InstructionSet InstructionSet;

typedef struct {
    const InstructionSet *set;
    const Ir *ir;
    void *encoder; // the instruction set's own, kept from one shader to the next
    LIST(uint8_t) code;
    LIST(uint32_t) literals; // a row of lanes for each
    uint32_t *literal_rows;  // for each Value: the offset of its row plus 1, or 0
    bool toward_zero;        // how the processor rounds at this point of the code
} Emitter;

// A branch whose target is still to be filled in.
typedef uint32_t Branch;

struct InstructionSet {
    const char *name;
    uint32_t lanes;
    // A bit for each register that may be allocated. With no mask registers, masks live in vectors.
    uint64_t vector_registers, mask_registers;
    // Not allocated: these hold a value while the moves of an edge go round in a cycle.
    uint32_t spare_vector, spare_mask;
    bool (*is_supported)(void); // by this processor
    void *(*create_encoder)(Arena *arena);
    void (*disassemble)(Bytes code, FILE *file);

    // A bit for each argument that need not be in a register. At most one will not be.
    uint32_t (*memory_arguments)(const Node *node);
    // Of an access: a bit for each that must not be, because it is read a lane at a time.
    uint32_t (*spilled_arguments)(const Node *node);
    // Any node but control. The result is a register, and may be that of an argument.
    void (*operate)(Emitter *emitter, const Node *node, Location result, const Location *args);
    void (*move)(Emitter *emitter, Location to, Location from, bool is_mask);
    void (*enter)(Emitter *emitter);
    void (*finish)(Emitter *emitter);
    void (*settle)(Emitter *emitter); // restores the state that code expects at a label
    Branch (*branch)(Emitter *emitter);
    Branch (*branch_if)(Emitter *emitter, Location mask, bool any); // or else, if no lane is set
    Branch (*repeat)(Emitter *emitter);                             // spends fuel
    void (*patch)(Emitter *emitter, Branch branch, uint32_t target);
};

extern const InstructionSet instruction_set_avx2, instruction_set_avx512;

typedef struct {
    Bytes code;
    const void *literals;
    uint32_t frame_size;
    uint32_t lanes; // that one call runs
} MachineCode;

// Values are spilled to the frame after its first `frame_used` bytes.
MachineCode machine_compile(Arena *result_arena, const Ir *ir, const InstructionSet *set,
                            void *encoder, uint32_t frame_used);

// Where rows lie among the literals. A mask has all of a lane's word set.
uint32_t emitter_row(Emitter *emitter, uint32_t word);
uint32_t emitter_literal(Emitter *emitter, Value literal);
