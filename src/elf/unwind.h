// Steps from a frame to its caller by DWARF's call frame information. libdw reads the tables, which is slow, so the
// rule for an address is an object that the caller keeps.
#pragma once

#include "base/cursor.h"
#include "elf/binary.h"

enum {
	UNWIND_REGISTERS = 32,
};

// A thread's registers, by DWARF's numbers, and a copy of the top of its stack.
typedef struct {
	guint64 registers[UNWIND_REGISTERS];
	guint64 pc;
	bool pc_is_exact; // It is not a return address.
	guint stack_register;
	bool has_link_register; // Otherwise the register for the return address is the pc.
	guint word_size;
	guint64 pc_mask; // Takes off Arm's Thumb bit and pointer signatures.
	guint64 stack_address;
	Cursor stack;
} Frame;

typedef enum {
	UNWIND_STEPPED,
	UNWIND_OUTERMOST,
	UNWIND_PAST_COPY, // The caller lies beyond the copy of the stack.
	UNWIND_NO_RULE,
	UNWIND_END_COUNT,
} UnwindEnd;

typedef struct UnwindTables UnwindTables;
typedef struct UnwindRule UnwindRule;

// From the .eh_frame of @code and the .debug_frame of @debug. Either may be NULL, and both must outlive it.
UnwindTables *unwind_tables_open(const Binary *code, const Binary *debug);
void unwind_tables_free(UnwindTables *tables);

// The rule belongs to @tables. Where they have none, it is one that gives UNWIND_NO_RULE.
const UnwindRule *unwind_rule_find(UnwindTables *tables, guint64 address);
UnwindEnd unwind_step(const UnwindRule *rule, Frame *frame);
