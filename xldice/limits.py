"""Every limit, in one place. Work is counted in nanoseconds of the benchmark machine, never by a clock."""

SECOND = 10**9

NOTATION_LENGTH = 10_000
NESTING = 100
VALUES = 8
RULE_ROWS = 2_000
# The nodes of a roll, once its rules and definitions are written out in place.
WRITTEN_OUT = 100_000
RECORD_FIELDS = 100
DECK_CARDS = 10_000
# A cell holds nothing much past 1e308, and unbounded numbers would let a short text exhaust memory.
NUMBER_BITS = 1000
LISTED_FACES = 200_000
# The characters of an AnyDice program, and the numbers in one sequence.
PROGRAM_LENGTH = 100_000
SEQUENCE_LENGTH = 1_000_000

RESULT_ROWS = 200_000
RESULT_COLUMNS = 16_384
RESULT_CELLS = 2_000_000
CELL_TEXT = 32_767

EXACT_WORK = 10 * SECOND
# Outside any call there is no limit, but the work of a part is still counted, for a call that may use it later.
UNCOUNTED_WORK = 10**5 * SECOND
# All the cells of a sweep together: one cell that uses up its own budget must not starve the rest.
SWEEP_WORK = 30 * SECOND
# DICE_RUIN and DICE_SESSION: an exact method that turns out too long leaves room for one with bounds.
RUIN_WORK = 18 * SECOND
# Bounds on a chance of ruin are refused if their gap is over a share of the chance, or over a fixed size.
# A gap below the third number is always accepted.
RUIN_SHARE, RUIN_GAP, RUIN_TRIFLE = 0.25, 0.05, 1e-6
# A session's pays are rounded only if that moves it by at most this share of its deviation, bankroll and goal.
SESSION_SHARE = 0.1
# DICE_FIND: its candidates, the work on any one of them, and its targets.
CANDIDATES = 20_000
CANDIDATE_WORK = 2 * SECOND
TARGETS = 100
# Bytes in any one table of the exact engine. A step holds a few at once, which keeps it under 1 GB.
EXACT_TABLE_BYTES = 200 * 2**20
# A loop with more states than the first is played forward, through at most the second.
LOOP_STATES = 20_000
GROWING_STATES = 100_000
# For recursive definitions: the distinct calls, the moves between them, and the depth of calls from loops.
SITUATIONS = 500_000
MOVES = 4_000_000
CALLS_IN_LOOPS = 20
CACHE_BYTES = 64 * 2**20

# A table of an endless roll stops where less chance than this remains.
ENDLESS_TAIL = 1e-15

SIMULATION_WORK = 30 * SECOND
# A simulation gives up on a `given` that has not held once in this much work.
GIVEN_WORK = SECOND
# In one trial of a simulation: the dice held at once, and the steps of one loop.
POOL_DICE = 1_000_000
LOOP_STEPS = 3_000_000
# In either engine: how many calls of definitions can wait for each other.
CALL_DEPTH = 20_000
TRACE_ROWS = 600

REFUSALS_KEPT = 50
# A sweep can raise a caution in each cell.
CAUTIONS_OF_A_CALL = 5

# The one limit by a clock: Calc takes a worker for hung once it has spent four times the largest budget on a call.
CALC_PATIENCE_SECONDS = 120

# What `recalc` takes on: a workbook's bytes once unpacked, and a formula's terms once its names are written out.
WORKBOOK_BYTES = 100 * 2**20
FORMULA_TERMS = 50_000
CALCULATION_PASSES = 100
