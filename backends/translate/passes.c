// The spirv-opt flags that {passes} becomes: a recipe, a single pass, or a random list.
#include "backends/translate/kinds.h"
#include "core/optimiser.h"

enum { LONGEST_LIST = 12 };

typedef struct {
    const char *flag;
    const char *after;  // a pass without which it refuses or does nothing; or null
    uint32_t low, high; // the range of its argument, if `high` is not 0
} Pass;

#define AFTER_SSA "--ssa-rewrite"

// Those that keep a module's meaning and interface. Others are drawn only if the user names them.
static const Pass safe_passes[] = {
    {.flag = "-O"},
    {.flag = "-Os"},
    {.flag = "--legalize-hlsl"},
    {.flag = "--canonicalize-ids"},
    {.flag = "--ccp"},
    {.flag = "--cfg-cleanup"},
    {.flag = "--combine-access-chains"},
    {.flag = "--compact-ids"},
    {.flag = "--convert-local-access-chains"},
    {.flag = "--copy-propagate-arrays"},
    {.flag = "--eliminate-dead-branches"},
    {.flag = "--eliminate-dead-code-aggressive"},
    {.flag = "--eliminate-dead-const"},
    {.flag = "--eliminate-dead-functions"},
    {.flag = "--eliminate-dead-inserts"},
    {.flag = "--eliminate-dead-variables"},
    {.flag = "--eliminate-local-multi-store"},
    {.flag = "--eliminate-local-single-block"},
    {.flag = "--eliminate-local-single-store"},
    {.flag = "--fold-spec-const-op-composite"},
    {.flag = "--if-conversion", .after = AFTER_SSA},
    {.flag = "--inline-entry-points-exhaustive"},
    {.flag = "--local-redundancy-elimination"},
    {.flag = "--loop-fission", .after = AFTER_SSA, .low = 1, .high = 16},
    {.flag = "--loop-fusion", .after = AFTER_SSA, .low = 4, .high = 64},
    {.flag = "--loop-invariant-code-motion"},
    {.flag = "--loop-peeling", .after = AFTER_SSA},
    {.flag = "--loop-unroll", .after = AFTER_SSA},
    {.flag = "--loop-unroll-partial", .after = AFTER_SSA, .low = 2, .high = 5},
    {.flag = "--loop-unswitch"},
    {.flag = "--merge-blocks"},
    {.flag = "--merge-return", .after = "--eliminate-dead-branches"},
    {.flag = "--private-to-local"},
    {.flag = "--reduce-load-size"},
    {.flag = "--redundancy-elimination"},
    {.flag = "--remove-duplicates"},
    {.flag = "--scalar-replacement", .low = 0, .high = 16},
    {.flag = "--simplify-instructions"},
    {.flag = "--ssa-rewrite"},
    {.flag = "--strength-reduction"},
    {.flag = "--strip-debug"},
    {.flag = "--trim-capabilities"},
    {.flag = "--unify-const"},
    {.flag = "--vector-dce"},
    {.flag = "--wrap-opkill"},
};

typedef LIST(Pass) Passes;

struct PassPool {
    Passes recipes, singles;
    Strings skipped;
};

static bool is_recipe(const char *flag) {
    return strcmp(flag, "-O") == 0 || strcmp(flag, "-Os") == 0 ||
           strcmp(flag, "--legalize-hlsl") == 0;
}

static bool same_pass(const char *first, const char *second) {
    const size_t length = strcspn(first, "=");
    return length == strcspn(second, "=") && memcmp(first, second, length) == 0;
}

static bool lists_pass(Strings flags, const char *flag) {
    for (uint32_t i = 0; i < flags.count; i++)
        if (same_pass(flags.items[i], flag))
            return true;
    return false;
}

// Names are separated by commas or blanks, and their dashes are optional.
static Strings parse_flags(Arena *arena, const char *list) {
    Strings flags = {};
    char *rest = arena_strdup(arena, list);
    for (const char *name; (name = strsep(&rest, ", \t\n"));) {
        name += strspn(name, "-");
        if (*name)
            LIST_PUSH(arena, &flags, arena_printf(arena, "%s%s", *name == 'O' ? "-" : "--", name));
    }
    return flags;
}

static void append_flag(Arena *arena, Text *text, const char *flag) {
    text_append(arena, text, "%s%s", text->count ? " " : "", flag);
}

typedef struct {
    Arena *arena;
    Text *text;
    Strings skipped;
} Expansion;

static void append_recipe_pass(void *context, const char *name) {
    const Expansion *expansion = context;
    const char *flag = arena_printf(expansion->arena, "--%s", name);
    if (!lists_pass(expansion->skipped, flag) && linked_spirv_opt_knows(flag))
        append_flag(expansion->arena, expansion->text, flag);
}

static void append_recipe(Arena *arena, Text *text, const char *recipe, Strings skipped) {
    Expansion expansion = {arena, text, skipped};
    optimiser_run(&(OptimiserRequest){
        .flags = &recipe, .flag_count = 1, .context = &expansion, .on_pass = append_recipe_pass});
}

const char *passes_expand(Arena *arena, const char *passes) {
    const Strings flags = parse_flags(arena, passes ? passes : "-O");
    Text text = {};
    for (uint32_t i = 0; i < flags.count; i++) {
        if (is_recipe(flags.items[i]))
            append_recipe(arena, &text, flags.items[i], (Strings){});
        else
            append_flag(arena, &text, flags.items[i]);
    }
    return text_string(&text);
}

// A wrapper whose help names no pass is taken to know what the linked library does.
static bool tool_knows(Arena *arena, const char *help, const Pass *pass) {
    if (!*help) {
        const char *flag =
            pass->high ? arena_printf(arena, "%s=%u", pass->flag, pass->high) : pass->flag;
        return linked_spirv_opt_knows(flag);
    }
    const char *name = arena_strndup(arena, pass->flag, strcspn(pass->flag, "="));
    for (const char *at = help; (at = strstr(at, name)); at++)
        if ((at == help || strchr(" \t\n", at[-1])) && strchr(" \t\n,=[", at[strlen(name)]))
            return true;
    return false;
}

static Pass named_pass(const char *flag) {
    Pass pass = {};
    for (size_t i = 0; i < COUNT_OF(safe_passes); i++)
        if (same_pass(safe_passes[i].flag, flag))
            pass = safe_passes[i];
    pass.flag = flag;
    if (strchr(flag, '='))
        pass.high = 0;
    return pass;
}

static void pool_add(Arena *arena, PassPool *pool, const char *help, Pass pass) {
    if (lists_pass(pool->skipped, pass.flag))
        return;
    if (pass.after && (lists_pass(pool->skipped, pass.after) ||
                       !tool_knows(arena, help, &(Pass){.flag = pass.after})))
        pass.after = nullptr;
    if (is_recipe(pass.flag))
        LIST_PUSH(arena, &pool->recipes, pass);
    else
        LIST_PUSH(arena, &pool->singles, pass);
}

static bool is_safe_pass(const char *flag) {
    for (size_t i = 0; i < COUNT_OF(safe_passes); i++)
        if (same_pass(safe_passes[i].flag, flag))
            return true;
    return false;
}

static bool fill_pool(Arena *arena, PassPool *pool, const char *help, Strings named, Error *error) {
    for (uint32_t i = 0; i < pool->skipped.count; i++) {
        const Pass pass = named_pass(pool->skipped.items[i]);
        if (!is_safe_pass(pass.flag) && !tool_knows(arena, help, &pass))
            return fail(error, ERROR_INPUT, "--skip-passes: the tool has no pass %s", pass.flag);
    }
    for (uint32_t i = 0; i < named.count; i++) {
        const Pass pass = named_pass(named.items[i]);
        if (!tool_knows(arena, help, &pass))
            return fail(error, ERROR_INPUT, "--passes: the tool has no pass %s", pass.flag);
        pool_add(arena, pool, help, pass);
    }
    for (size_t i = 0; named.count == 0 && i < COUNT_OF(safe_passes); i++)
        if (tool_knows(arena, help, &safe_passes[i]))
            pool_add(arena, pool, help, safe_passes[i]);
    return pool->recipes.count + pool->singles.count > 0 ||
           fail(error, ERROR_INPUT, "no pass is left for {passes} to become");
}

const char *passes_help(Arena *arena, const char *description) {
    const char *help = command_help(arena, description);
    for (size_t i = 0; i < COUNT_OF(safe_passes); i++)
        if (!is_recipe(safe_passes[i].flag) && strstr(help, safe_passes[i].flag))
            return help;
    return "";
}

const PassPool *pass_pool_create(Arena *arena, const char *description, const char *only,
                                 const char *skip, Error *error) {
    PassPool *pool = NEW(arena, PassPool);
    pool->skipped = parse_flags(arena, skip);
    const char *help = translator_is_linked(description) ? "" : passes_help(arena, description);
    return fill_pool(arena, pool, help, parse_flags(arena, only), error) ? pool : nullptr;
}

static Passes passes_in_both(Arena *arena, Passes first, Passes second) {
    Passes both = {};
    for (uint32_t i = 0; i < first.count; i++)
        for (uint32_t j = 0; j < second.count; j++)
            if (strcmp(first.items[i].flag, second.items[j].flag) == 0)
                LIST_PUSH(arena, &both, first.items[i]);
    return both;
}

const PassPool *pass_pool_intersect(Arena *arena, const PassPool *first, const PassPool *second) {
    PassPool *pool = NEW(arena, PassPool);
    *pool = (PassPool){passes_in_both(arena, first->recipes, second->recipes),
                       passes_in_both(arena, first->singles, second->singles), first->skipped};
    return pool->recipes.count + pool->singles.count > 0 ? pool : first;
}

static void draw_recipe(Arena *arena, const PassPool *pool, Random *random, Text *text) {
    const uint32_t index =
        random_chance(random, 1, 3) ? 0 : random_below(random, pool->recipes.count);
    const char *recipe = pool->recipes.items[index].flag;
    if (pool->skipped.count > 0) // or the recipe would run them
        append_recipe(arena, text, recipe, pool->skipped);
    else
        append_flag(arena, text, recipe);
}

static void draw_single(Arena *arena, const PassPool *pool, Random *random, Text *text) {
    const Pass *pass = &pool->singles.items[random_below(random, pool->singles.count)];
    if (pass->after)
        append_flag(arena, text, pass->after);
    append_flag(arena, text, pass->flag);
    if (pass->high)
        text_append(arena, text, "=%u",
                    pass->low + random_below(random, pass->high - pass->low + 1));
}

const char *pass_pool_draw(Arena *arena, const PassPool *pool, Random *random) {
    Text text = {};
    const uint32_t shape = random_below(random, 8);
    const bool has_recipes = pool->recipes.count > 0;
    if (pool->singles.count == 0 || (has_recipes && shape < 2)) {
        draw_recipe(arena, pool, random, &text);
        return text_string(&text);
    }
    const uint32_t length =
        shape < 4 ? 1 : MIN(2 + random_below(random, LONGEST_LIST - 1), pool->singles.count);
    const uint32_t recipe_at = has_recipes && shape == 7 ? random_below(random, length) : NONE;
    for (uint32_t i = 0; i < length; i++) {
        if (i == recipe_at)
            draw_recipe(arena, pool, random, &text);
        draw_single(arena, pool, random, &text);
    }
    return text_string(&text);
}

// Passes may come from a database, and a command may hand them to a shell.
static bool is_pass(Arena *arena, const char *help, const char *flag) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzO0123456789-=:.";
    if (flag[strspn(flag, allowed)] != 0 || (!is_recipe(flag) && strncmp(flag, "--", 2) != 0))
        return false;
    return is_safe_pass(flag) || tool_knows(arena, help, &(Pass){.flag = flag});
}

bool passes_substitute(Arena *arena, Strings words, const char *help, const char *passes,
                       Strings *out, Error *error) {
    const Strings flags = parse_flags(arena, passes ? passes : "-O");
    Text joined = {};
    for (uint32_t i = 0; i < flags.count; i++) {
        if (!is_pass(arena, help, flags.items[i]))
            return fail(error, ERROR_INPUT, "%s is not a pass", flags.items[i]);
        append_flag(arena, &joined, flags.items[i]);
    }
    *out = (Strings){};
    for (uint32_t i = 0; i < words.count; i++) {
        if (strcmp(words.items[i], "{passes}") != 0)
            LIST_PUSH(arena, out,
                      text_replace(arena, words.items[i], "{passes}", text_string(&joined)));
        else
            for (uint32_t j = 0; j < flags.count; j++)
                LIST_PUSH(arena, out, flags.items[j]);
    }
    return true;
}
