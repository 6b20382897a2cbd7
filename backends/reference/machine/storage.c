// Keeps allowed sets beside memory, and lists them for the judge at the end.
#include "backends/reference/machine/storage.h"

static uint32_t page_count(const Storage *storage) {
    return (storage->size >> storage->page_shift) + 1;
}

static uint32_t page_bytes(const Storage *storage) {
    return 1U << storage->page_shift;
}

Shadow *storage_add_page(Arena *arena, Storage *storage, uint32_t offset) {
    if (!storage->pages)
        storage->pages = NEW_ARRAY(arena, Shadow *, page_count(storage));
    storage->pages[offset >> storage->page_shift] =
        NEW_ARRAY(arena, Shadow, page_bytes(storage) / 4);
    return storage_word(storage, offset);
}

void shadow_split(Arena *arena, Shadow *word) {
    Shadow *const bytes = NEW_ARRAY(arena, Shadow, 4);
    for (uint32_t i = 0; i < 4; i++) {
        bytes[i] = *word;
        bytes[i].part = (uint8_t)(word->part + i);
    }
    *word = (Shadow){.bytes = bytes, .split = true};
}

// What is known of one byte and, for `run` bytes, of those after it.
typedef struct {
    const Shadow *shadow; // null if it was never written
    uint32_t start;       // of the scalar that it was written as part of
    uint32_t run;
} Piece;

INLINE Piece piece_at(const Storage *storage, uint32_t offset) {
    const Shadow *const word = storage_word(storage, offset);
    if (word && word->split) {
        const Shadow *const byte = &word->bytes[offset % 4];
        return (Piece){byte->written ? byte : nullptr, offset - byte->part, 1};
    }
    if (!word || !word->written)
        return (Piece){nullptr, offset, 4 - offset % 4};
    return (Piece){word, offset - offset % 4 - word->part, 4 - offset % 4};
}

// Whether the bytes from `offset` up to `end` are all from the same write as the first.
INLINE bool is_one_write(const Storage *storage, Piece first, uint32_t offset, uint32_t end) {
    for (uint32_t at = offset + first.run; at < end;) {
        const Piece piece = piece_at(storage, at);
        if (!piece.shadow || piece.start != first.start ||
            piece.shadow->scalar != first.shadow->scalar)
            return false;
        at += piece.run;
    }
    return true;
}

INLINE bool shadow_is_whole(const Shadow *word) {
    return word->written && scalar_size(word->scalar) == 4;
}

INLINE Value shadow_value(const Shadow *shadow, uint64_t nominal) {
    if (!shadow->cause)
        return value_of_bits(nominal, 0);
    return (Value){
        {.integer = nominal}, {.integer = shadow->low}, {.integer = shadow->high}, shadow->cause};
}

// A read that is not of what one write put there: a part of it, or several, or nothing.
static Value read_pieces(const Storage *storage, uint32_t offset, uint32_t size, Cause here) {
    const Scalar scalar = scalar_integer(8 * size, false);
    const uint64_t nominal = scalar_load(scalar, storage->data + offset);
    const Piece first = piece_at(storage, offset);
    if (first.shadow && is_one_write(storage, first, offset, offset + size)) {
        const uint32_t before = offset - first.start;
        return word_slice(shadow_value(first.shadow, nominal << 8 * before),
                          scalar_size(first.shadow->scalar), before, size, here);
    }
    if (size == 1)
        return value_of_bits(nominal, storage->unwritten);
    const Value halves[] = {read_pieces(storage, offset, size / 2, here),
                            read_pieces(storage, offset + size / 2, size / 2, here)};
    return word_concatenate(halves, 2, scalar_integer(4 * size, false), here);
}

Value storage_read(const Storage *storage, uint32_t offset, Scalar scalar, Cause here) {
    const uint32_t size = scalar_size(scalar);
    const uint64_t nominal = scalar_load(scalar, storage->data + offset);
    const Piece piece = piece_at(storage, offset);
    if (piece.run >= size && !piece.shadow)
        return value_of_bits(nominal, storage->unwritten);
    if (piece.run >= size && piece.start == offset && scalar_size(piece.shadow->scalar) == size)
        return shadow_value(piece.shadow, nominal);
    return read_pieces(storage, offset, size, here);
}

void storage_forget(Storage *storage) {
    for (uint32_t p = 0; storage->pages && p < page_count(storage); p++) {
        for (uint32_t i = 0; storage->pages[p] && i < page_bytes(storage) / 4; i++) {
            Shadow *const word = &storage->pages[p][i];
            if (word->split)
                memset(word->bytes, 0, 4 * sizeof(Shadow));
            else
                *word = (Shadow){};
        }
    }
}

// The scalar that was written at `offset` if it is whole and ends by `end`, and otherwise a byte.
static Scalar scalar_at(const Storage *storage, Piece piece, uint32_t offset, uint32_t end) {
    const uint32_t size = scalar_size(piece.shadow->scalar);
    const bool is_whole = piece.start == offset && size <= end - offset &&
                          is_one_write(storage, piece, offset, offset + size);
    return is_whole ? piece.shadow->scalar : SCALAR_U8;
}

static Writer writer_of(const Shadow *shadow) {
    return (Writer){shadow->writes.lane, shadow->store, shadow->shader};
}

void storage_copy(Arena *arena, Storage *target, uint32_t target_offset, const Storage *source,
                  uint32_t source_offset, uint32_t size) {
    for (uint32_t done = 0; done < size;) {
        const uint32_t from = source_offset + done;
        const uint32_t to = target_offset + done;
        const Piece piece = piece_at(source, from);
        if (piece.shadow) {
            const Scalar scalar = scalar_at(source, piece, from, source_offset + size);
            storage_write(arena, target, to, scalar,
                          storage_read(source, from, scalar, cause_at(NONE)),
                          writer_of(piece.shadow));
            done += scalar_size(scalar);
            continue;
        }
        const uint32_t run = MIN(piece.run, size - done);
        if (target->pages)
            FOR_SHADOWS (shadow, at, arena, target, to, run)
                shadow->written = false;
        done += run;
    }
}

INLINE void add_cell(Arena *arena, Cells *cells, const Shadow *shadow, uint32_t offset,
                     Scalar field, const Value *value) {
    LIST_RESERVE(arena, cells, 1U);
    Cell *const cell = &cells->items[cells->count++];
    word_allowed(field, value, &cell->allowed);
    cell->offset = offset;
    cell->lane = shadow->writes.lane;
    cell->store = shadow->store;
    cell->shader = shadow->shader;
}

// Lists what begins at `offset`, whatever its size and however it was written. Gives its size.
static uint32_t add_cells_at(Arena *arena, Cells *cells, const Storage *storage, uint32_t offset) {
    const Piece piece = piece_at(storage, offset);
    if (!piece.shadow)
        return piece.run;
    const Cause here = cause_at(piece.shadow->store);
    const Scalar scalar = scalar_at(storage, piece, offset, storage->size);
    const Value word = scalar == piece.shadow->scalar && piece.start == offset
                           ? shadow_value(piece.shadow, scalar_load(scalar, storage->data + offset))
                           : storage_read(storage, offset, scalar, here);
    const Scalar field = word_field(scalar, word.cause);
    const uint32_t whole = scalar_size(scalar);
    const uint32_t size = scalar_size(field);
    for (uint32_t at = 0; at < whole; at += size) {
        const Value part = size == whole ? word : word_slice(word, whole, at, size, here);
        add_cell(arena, cells, piece.shadow, offset + at, field, &part);
    }
    return whole;
}

Cells storage_cells(Arena *arena, const Storage *storage) {
    Cells cells = {};
    LIST_RESERVE(arena, &cells, storage->scalars);
    for (uint32_t offset = 0; storage->pages && offset < storage->size;) {
        const Shadow *const word = storage_word(storage, offset);
        if (!word || (!word->written && !word->split)) {
            offset += word ? 4 : page_bytes(storage);
            continue;
        }
        const Scalar field = word_field(word->scalar, word->cause);
        if (offset % 4 == 0 && shadow_is_whole(word) && scalar_size(field) == 4) {
            const Value value = shadow_value(word, scalar_load(SCALAR_U32, storage->data + offset));
            add_cell(arena, &cells, word, offset, field, &value);
            offset += 4;
        } else {
            offset += add_cells_at(arena, &cells, storage, offset);
        }
    }
    return cells;
}
