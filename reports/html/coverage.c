// Which operations the campaigns exercised on which types, and whether a checked value came of it.
#include "reports/html/page.h"

#include <inttypes.h>

// The scalar types, then operations that have none.
enum { COLUMNS = SCALAR_COUNT + 1 };

typedef struct {
    const Coverage *cells[COLUMNS];
    bool exercised;
} OperationRow;

static const char *column_name(uint32_t column) {
    return column < SCALAR_COUNT ? scalar_name(column) : "";
}

static void write_cell(Page *page, const Coverage *cell) {
    if (!cell || cell->exercised == 0) {
        HTML(page, "<td>");
        return;
    }
    const char *level = cell->checked == 0                    ? "unchecked"
                        : 2 * cell->checked < cell->exercised ? "partly"
                                                              : "checked";
    HTML(page, "<td class=\"%s\" title=\"ran in %" PRIu64 " cases, checked in %" PRIu64 "\">%s",
         level, cell->exercised, cell->checked, page_number(page, (double)cell->exercised));
}

static bool is_never_executed(Op op) {
    return op == OP_Function || op == OP_FunctionParameter || op == OP_FunctionEnd ||
           op == OP_Label || op == OP_Unreachable;
}

static void write_family(Page *page, Family family, const OperationRow *rows) {
    static const char *const names[FAMILY_COUNT] = {
        [FAMILY_CONTROL] = "Control flow",
        [FAMILY_MEMORY] = "Memory",
        [FAMILY_COMPOSITE] = "Composites",
        [FAMILY_CONVERSION] = "Conversions",
        [FAMILY_INTEGER] = "Integer arithmetic",
        [FAMILY_BITS] = "Bits",
        [FAMILY_LOGIC] = "Logic",
        [FAMILY_COMPARISON] = "Comparisons",
        [FAMILY_FLOAT] = "Float arithmetic",
        [FAMILY_ELEMENTARY] = "Elementary functions",
        [FAMILY_GEOMETRY] = "Geometry",
        [FAMILY_MATRIX] = "Matrices",
        [FAMILY_PACK] = "Packing",
        [FAMILY_DERIVATIVE] = "Derivatives",
        [FAMILY_IMAGE] = "Images",
        [FAMILY_ATOMIC] = "Atomics",
        [FAMILY_BARRIER] = "Barriers",
        [FAMILY_SUBGROUP] = "Subgroups",
    };
    if (!names[family])
        return;
    HTML(page, "<tbody>\n<tr class=\"family\"><th>%s", names[family]);
    for (uint32_t column = 0; column < COLUMNS; column++)
        HTML(page, "<th>%s", column < SCALAR_COUNT ? column_name(column) : "other");
    Text missed = {};
    for (Op op = 0; op < OP_COUNT; op++) {
        if (operations[op].family != family || is_never_executed(op))
            continue;
        if (!rows[op].exercised) {
            text_append(page->arena, &missed, "%s%s", missed.count ? ", " : "",
                        operations[op].name);
            continue;
        }
        HTML(page, "\n<tr><th>%s", operations[op].name);
        for (uint32_t column = 0; column < COLUMNS; column++)
            write_cell(page, rows[op].cells[column]);
    }
    if (missed.count)
        HTML(page, "\n<tr><th>never ran<td colspan=\"%d\" class=\"missed\">%s", COLUMNS,
             text_string(&missed));
    HTML(page, "\n</tbody>\n");
}

void coverage_html(Page *page, const Coverages *coverage, const Runs *runs) {
    HTML(page, "<h1>Coverage</h1>\n");
    if (coverage->count == 0) {
        HTML(page, "<p class=\"empty\">Nothing yet: <code>shdiff fuzz</code> records it.</p>\n");
        return;
    }
    OperationRow *rows = NEW_ARRAY(page->arena, OperationRow, OP_COUNT);
    for (uint32_t i = 0; i < coverage->count; i++) {
        const Coverage *cell = &coverage->items[i];
        uint32_t column = 0;
        while (column < SCALAR_COUNT && strcmp(column_name(column), cell->type) != 0)
            column++;
        OperationRow *row = &rows[op_from_name(cell->operation)];
        row->cells[column] = cell;
        row->exercised = row->exercised || cell->exercised;
    }
    uint64_t sampled = 0;
    for (uint32_t i = 0; i < runs->count; i++)
        sampled += runs->items[i].sampled_cases;
    HTML(
        page,
        "<p class=\"note\">In how many of %s sampled cases each operation ran on each type. It fed "
        "a checked value in <span class=\"checked\">most of them</span> "
        "<span class=\"partly\">under half</span> <span class=\"unchecked\">none</span></p>\n"
        "<table id=\"coverage\">\n",
        page_number(page, (double)sampled));
    for (Family family = 0; family < FAMILY_COUNT; family++)
        write_family(page, family, rows);
    HTML(page, "</table>\n");
}
