/* Wrappers around InstCombine's own functions. agent.js compiles this inside the LLVM process.
 * They report through a pipe as they go, so that a crash or a kill loses nothing; log.py reads it.
 */
#include <gum/guminterceptor.h>

typedef gint64 word;
typedef void *Value;
typedef struct { const char *text; word length; } Name;

/* Stand-ins for the arguments of combineInstructionsOverFunction, whose number varies. */
#define PARAMETERS word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, \
  word a8, word a9, word a10, word a11, word a12, word a13, word a14, word a15
#define ARGUMENTS a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15
#define SPREAD(a) a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], \
  a[8], a[9], a[10], a[11], a[12], a[13], a[14], a[15]

/* LLVM's functions, as named in symbols.py. Those that a build lacks are NULL. */
extern guint8 (*llvm_combine)(PARAMETERS);
extern guint8 (*llvm_prepare)(void *, Value);
extern guint8 (*llvm_drain)(void *);
extern Value (*llvm_visit)(void *, Value);
extern Value (*llvm_fold_instruction)(Value, void *, void *);
extern Value (*llvm_fold_constant)(Value, void *, void *);
extern Name (*llvm_name)(Value);
extern guint32 (*llvm_instruction_count)(Value);
extern Value (*llvm_named_function)(Value, const char *);
typedef Value (*Step)(Value);
extern Step llvm_module, llvm_first_variable, llvm_next_variable, llvm_first_alias, llvm_next_alias,
  llvm_first_ifunc, llvm_next_ifunc, llvm_first_function, llvm_next_function,
  llvm_first_block, llvm_next_block, llvm_first_instruction, llvm_next_instruction,
  llvm_as_intrinsic, llvm_callee;

extern int clock_gettime(int, word *);
extern word write(int, const void *, word);
extern int snprintf(char *, word, const char *, ...);
extern int memcmp(const void *, const void *, word);

enum { UNKNOWN = -1, CLOCK_MONOTONIC = 1 };
enum { BEGIN, SWEEP, END };
enum { INSTRUCTION_SITE, OPERAND_SITE, VISIT_SITE, SITES };

typedef struct { word kind, name_length, position, instructions, assumes; } Begin;
typedef struct { word kind, assumes; } End;
typedef struct {
  word kind, prepare_changed, drain_changed, instructions;
  word visits, rewrites, worklist_initial, worklist_peak, nanoseconds, prepare_nanoseconds;
  struct { word calls, nanoseconds; } folds[SITES];
} Sweep;

typedef struct Exclusion { Name function; word from; struct Exclusion *next; } Exclusion;

/* Frida keeps a C module's own variables read-only, so agent.js provides these two. */
extern struct {
  word log, cap_argument, verify_offset, cap, keep_own_cap;
} settings;

extern struct {
  word clock_cost;
  GHashTable *positions;
  word passes, position, executions;
  Exclusion *exclusions;
  Value function; /* NULL between executions */
  char *worklist;
  word instructions, started, draining, folding;
  Sweep sweep;
} state;

/* Measuring */

static word now(void) {
  word time[2];
  clock_gettime(CLOCK_MONOTONIC, time);
  return time[0] * 1000000000 + time[1];
}

/* The least of several batches, since an interrupt only ever adds. */
static word cost_of_reading_the_clock(void) {
  word least = 1000000;
  for (int batch = 0; batch < 20; batch++) {
    word start = now();
    for (int i = 0; i < 99; i++) now();
    word each = (now() - start) / 100;
    if (each < least) least = each;
  }
  return least;
}

/* Without the two readings of the clock around each fold. */
static word sweep_nanoseconds(void) {
  word elapsed = now() - state.started;
  for (int site = 0; site < SITES; site++)
    elapsed -= 2 * state.clock_cost * state.sweep.folds[site].calls;
  return elapsed;
}

/* The worklist starts with a SmallVector: a pointer, then its size. */
static word worklist_size(void) { return *(guint32 *) (state.worklist + sizeof(void *)); }

static int same(Name a, Name b) { return a.length == b.length && !memcmp(a.text, b.text, a.length); }

static word count_assumes(Value function) {
  if (!llvm_module) return UNKNOWN;
  Value assume = llvm_named_function(llvm_module(function), "llvm.assume");
  if (!assume) return 0;
  word count = 0;
  for (Value block = llvm_first_block(function); block; block = llvm_next_block(block))
    for (Value each = llvm_first_instruction(block); each; each = llvm_next_instruction(each))
      count += llvm_as_intrinsic(each) && llvm_callee(each) == assume;
  return count;
}

static word count_unnamed(Value each, Step next, Value stop) {
  word count = 0;
  for (; each != stop; each = next(each)) count += llvm_name(each).length == 0;
  return count;
}

/* A function without a name goes by the number that LLVM prints for it. */
static Name name_of(Value function, char *digits, word room) {
  Name name = llvm_name(function);
  if (name.length || !llvm_module) return name;
  Value module = llvm_module(function);
  word number = count_unnamed(llvm_first_variable(module), llvm_next_variable, NULL)
    + count_unnamed(llvm_first_alias(module), llvm_next_alias, NULL)
    + count_unnamed(llvm_first_ifunc(module), llvm_next_ifunc, NULL)
    + count_unnamed(llvm_first_function(module), llvm_next_function, function);
  name.text = digits;
  name.length = snprintf(digits, room, "%ld", number);
  return name;
}

static void report(const void *data, word size) {
  for (word sent = 0, count = 0; sent < size && count >= 0; sent += count)
    count = write(settings.log, (const char *) data + sent, size - sent);
}

static void start_sweep(void) {
  Sweep fresh = { SWEEP, UNKNOWN };
  state.sweep = fresh;
  state.started = now();
}

/* Steering */

static guint32 choose_cap(guint32 own) {
  return settings.keep_own_cap && own < settings.cap ? own : settings.cap;
}

/* Up to LLVM 17 the cap is an argument. Then it is in the options, after "verify-fixpoint". */
static void set_cap(word *arguments) {
  word *argument = &arguments[settings.cap_argument];
  if (settings.verify_offset == UNKNOWN) {
    *argument = choose_cap(*argument);
    return;
  }
  guint8 *options = (guint8 *) *argument;
  guint32 *cap = (guint32 *) (options + 4);
  *cap = choose_cap(*cap);
  if (!settings.keep_own_cap) options[settings.verify_offset] = FALSE;
}

static int is_excluded(Name function) {
  for (Exclusion *each = state.exclusions; each; each = each->next)
    if (state.executions >= each->from && same(each->function, function)) return TRUE;
  return FALSE;
}

/* The wrappers */

guint8 combine(PARAMETERS) {
  word arguments[] = { ARGUMENTS };
  Value function = (Value) a0;
  char digits[24];
  Name name = name_of(function, digits, sizeof digits);
  if (is_excluded(name)) return FALSE;
  set_cap(arguments);

  state.instructions = llvm_instruction_count(function);
  Begin begin = { BEGIN, name.length, state.position, state.instructions, count_assumes(function) };
  report(&begin, sizeof begin);
  report(name.text, name.length);

  state.function = function;
  state.worklist = (char *) a1;
  start_sweep();
  guint8 changed = llvm_combine(SPREAD(arguments));
  state.function = NULL;
  state.executions++;

  End end = { END, changed ? count_assumes(function) : begin.assumes };
  report(&end, sizeof end);
  return changed;
}

guint8 prepare(void *combiner, Value function) {
  return state.sweep.prepare_changed = llvm_prepare(combiner, function);
}

guint8 drain(void *combiner) {
  Sweep *sweep = &state.sweep;
  sweep->prepare_nanoseconds = sweep_nanoseconds();
  sweep->worklist_initial = sweep->worklist_peak = worklist_size();
  state.draining = TRUE;
  guint8 changed = llvm_drain(combiner);
  state.draining = FALSE;
  sweep->nanoseconds = sweep_nanoseconds();
  sweep->drain_changed = changed;
  if (changed || sweep->prepare_changed != FALSE)
    state.instructions = llvm_instruction_count(state.function);
  sweep->instructions = state.instructions;
  report(sweep, sizeof *sweep);
  start_sweep();
  return changed;
}

Value visit(void *combiner, Value instruction) {
  if (!state.draining) return llvm_visit(combiner, instruction);
  /* The instruction in hand has just left the worklist. */
  word size = worklist_size() + 1;
  if (size > state.sweep.worklist_peak) state.sweep.worklist_peak = size;
  Value result = llvm_visit(combiner, instruction);
  state.sweep.visits++;
  state.sweep.rewrites += result != NULL;
  return result;
}

static Value timed_fold(
    Value (*fold)(Value, void *, void *), int site, Value value, void *layout, void *library) {
  if (!state.function || state.folding) return fold(value, layout, library);
  if (state.draining) site = VISIT_SITE;
  state.folding = TRUE;
  word start = now();
  Value result = fold(value, layout, library);
  state.sweep.folds[site].nanoseconds += now() - start - state.clock_cost;
  state.sweep.folds[site].calls++;
  state.folding = FALSE;
  return result;
}

Value fold_instruction(Value value, void *layout, void *library) {
  return timed_fold(llvm_fold_instruction, INSTRUCTION_SITE, value, layout, library);
}

Value fold_constant(Value value, void *layout, void *library) {
  return timed_fold(llvm_fold_constant, OPERAND_SITE, value, layout, library);
}

/* Each InstCombine in a pipeline is an object of its own, first entered in the pipeline's order,
 * even when it then decides to skip the function. */
void enter_pass(GumInvocationContext *context) {
  word index = (word) gum_invocation_context_get_listener_function_data(context);
  void *pass = gum_invocation_context_get_nth_argument(context, index);
  state.position = (word) g_hash_table_lookup(state.positions, pass);
  if (!state.position)
    g_hash_table_insert(state.positions, pass, (void *) (state.position = ++state.passes));
}

/* Called by agent.js */

void start_module(void) {
  if (state.positions) g_hash_table_unref(state.positions);
  state.positions = g_hash_table_new_full(g_direct_hash, g_direct_equal, NULL, NULL);
  state.passes = state.executions = 0;
  state.exclusions = NULL;
  state.clock_cost = cost_of_reading_the_clock();
}

void exclude(Exclusion *room, const char *function, word length, word from) {
  Exclusion exclusion = { { function, length }, from, state.exclusions };
  *room = exclusion;
  state.exclusions = room;
}
