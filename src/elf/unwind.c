#include "elf/unwind.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum {
	DEEPEST_EXPRESSION = 8,
};

typedef struct {
	guint target; // The register that it restores.
	guint length;
	const Dwarf_Op *operations;
} Expression;

struct UnwindRule {
	bool found;
	bool outermost;
	bool signal_frame;
	guint return_register;
	Expression frame_address;
	guint saved_count;
	Expression saved[];
};

struct UnwindTables {
	Dwarf_CFI *eh_frame;
	const Binary *debug;
	Dwarf *dwarf;
	GPtrArray *owned; // The rules and their operations.
};

UnwindTables *unwind_tables_open(const Binary *code, const Binary *debug)
{
	UnwindTables *tables = g_new0(UnwindTables, 1);
	tables->eh_frame = code ? dwarf_getcfi_elf(code->elf) : NULL;
	tables->debug = debug && binary_has_section_prefix(debug, ".debug_frame") ? debug : NULL;
	tables->owned = g_ptr_array_new_with_free_func(g_free);
	return tables;
}

void unwind_tables_free(UnwindTables *tables)
{
	g_ptr_array_unref(tables->owned);
	dwarf_cfi_end(tables->eh_frame);
	dwarf_end(tables->dwarf);
	g_free(tables);
}

static Dwarf_Frame *find_row(UnwindTables *tables, guint64 address)
{
	Dwarf_Frame *row = NULL;
	if (dwarf_cfi_addrframe(tables->eh_frame, address, &row) == 0)
		return row;
	// Opening it may unpack all of a file's DWARF, so it waits until now.
	if (tables->debug)
		tables->dwarf =
			dwarf_begin_elf(((const Binary *)g_steal_pointer(&tables->debug))->elf, DWARF_C_READ, NULL);
	return dwarf_cfi_addrframe(dwarf_getcfi(tables->dwarf), address, &row) == 0 ? row : NULL;
}

static Expression keep(UnwindTables *tables, guint target, const Dwarf_Op *operations, size_t length)
{
	Dwarf_Op *copy = g_memdup2(operations, length * sizeof *operations);
	g_ptr_array_add(tables->owned, copy);
	return (Expression){ target, (guint)length, copy };
}

const UnwindRule *unwind_rule_find(UnwindTables *tables, guint64 address)
{
	static const UnwindRule none = { 0 };
	g_autofree Dwarf_Frame *row = find_row(tables, address);
	UnwindRule head = { .found = true };
	Dwarf_Op *operations;
	size_t length;
	if (!row || dwarf_frame_cfa(row, &operations, &length) != 0 || length == 0)
		return &none;
	head.frame_address = keep(tables, 0, operations, length);
	head.return_register = (guint)dwarf_frame_info(row, NULL, NULL, &head.signal_frame);
	if (head.return_register >= UNWIND_REGISTERS)
		return &none;

	Expression saved[UNWIND_REGISTERS];
	for (guint target = 0; target < UNWIND_REGISTERS; target++) {
		Dwarf_Op room[3];
		if (dwarf_frame_register(row, (int)target, room, &operations, &length) != 0)
			continue;
		if (length > 0)
			saved[head.saved_count++] = keep(tables, target, operations, length);
		else if (operations && target == head.return_register)
			head.outermost = true;
	}
	UnwindRule *rule = g_malloc(sizeof head + head.saved_count * sizeof *saved);
	*rule = head;
	memcpy(rule->saved, saved, head.saved_count * sizeof *saved);
	g_ptr_array_add(tables->owned, rule);
	return rule;
}

static bool read_stack(const Frame *frame, guint64 address, guint64 *value)
{
	Cursor stack = frame->stack;
	cursor_bytes(&stack, address - frame->stack_address);
	*value = frame->word_size == 8 ? cursor_u64(&stack) : cursor_u32(&stack);
	return !stack.broken;
}

static bool combine(guint8 operation, guint64 left, guint64 right, guint64 *result)
{
	const struct {
		guint8 operation;
		guint64 result;
	} results[] = {
		{ DW_OP_plus, left + right },	     { DW_OP_minus, left - right },
		{ DW_OP_mul, left * right },	     { DW_OP_and, left & right },
		{ DW_OP_shl, left << (right % 64) }, { DW_OP_ge, (gint64)left >= (gint64)right },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
		*result = results[i].result;
		if (results[i].operation == operation)
			return true;
	}
	return false;
}

// The value that @step pushes, if it takes none.
static bool operand(const Dwarf_Op *step, const Frame *frame, guint64 frame_address, guint64 *value)
{
	bool numbered = step->atom >= DW_OP_breg0 && step->atom <= DW_OP_breg31;
	guint64 number = numbered ? (guint64)(step->atom - DW_OP_breg0) : step->number;
	if (step->atom == DW_OP_call_frame_cfa)
		*value = frame_address;
	else if ((numbered || step->atom == DW_OP_bregx || step->atom == DW_OP_regx) && number < UNWIND_REGISTERS)
		*value = frame->registers[number] + (numbered			 ? step->number
						     : step->atom == DW_OP_bregx ? step->number2
										 : 0);
	else if (step->atom >= DW_OP_lit0 && step->atom <= DW_OP_lit31)
		*value = (guint64)(step->atom - DW_OP_lit0);
	else if (step->atom >= DW_OP_const1u && step->atom <= DW_OP_consts)
		*value = step->number;
	else
		return false;
	return true;
}

// It knows the operations that compilers, linkers and C libraries put in call frame information.
static UnwindEnd evaluate(const Expression *expression, const Frame *frame, guint64 frame_address, guint64 *result)
{
	guint64 stack[DEEPEST_EXPRESSION + 1] = { 0 };
	guint64 *top = stack;
	for (const Dwarf_Op *step = expression->operations; step < expression->operations + expression->length;
	     step++) {
		if (step->atom == DW_OP_plus_uconst)
			*top += step->number;
		else if (top < stack + DEEPEST_EXPRESSION && operand(step, frame, frame_address, top + 1))
			top++;
		else if (step->atom == DW_OP_deref && !read_stack(frame, *top, top))
			return UNWIND_PAST_COPY;
		else if (step->atom == DW_OP_deref || step->atom == DW_OP_stack_value)
			continue;
		else if (top > stack + 1 && combine(step->atom, top[-1], *top, top - 1))
			top--;
		else
			return UNWIND_NO_RULE;
	}
	*result = *top;
	return UNWIND_STEPPED;
}

static UnwindEnd restore(const Expression *saved, const Frame *frame, guint64 frame_address, guint64 *value)
{
	UnwindEnd end = evaluate(saved, frame, frame_address, value);
	guint8 last = saved->operations[saved->length - 1].atom;
	if (end != UNWIND_STEPPED || last == DW_OP_stack_value || last == DW_OP_regx)
		return end;
	return read_stack(frame, *value, value) ? UNWIND_STEPPED : UNWIND_PAST_COPY;
}

UnwindEnd unwind_step(const UnwindRule *rule, Frame *frame)
{
	if (!rule->found || rule->outermost)
		return rule->found ? UNWIND_OUTERMOST : UNWIND_NO_RULE;
	// The rule for a PLT entry asks where in it we are.
	if (!frame->has_link_register)
		frame->registers[rule->return_register] = frame->pc;
	guint64 frame_address;
	UnwindEnd end = evaluate(&rule->frame_address, frame, 0, &frame_address);
	guint64 values[UNWIND_REGISTERS];
	for (guint i = 0; i < rule->saved_count && end == UNWIND_STEPPED; i++) {
		guint target = rule->saved[i].target;
		UnwindEnd restored = restore(&rule->saved[i], frame, frame_address, &values[i]);
		// In an epilogue, what was saved lies below the copy and is back in its register.
		if (restored != UNWIND_STEPPED)
			values[i] = frame->registers[target];
		if (target == rule->return_register)
			end = restored;
	}
	if (end != UNWIND_STEPPED)
		return end;

	guint64 old_stack = frame->registers[frame->stack_register];
	guint64 old_pc = frame->pc;
	frame->registers[frame->stack_register] = frame_address;
	for (guint i = 0; i < rule->saved_count; i++)
		frame->registers[rule->saved[i].target] = values[i];
	frame->pc = frame->registers[rule->return_register] & frame->pc_mask;
	frame->pc_is_exact = rule->signal_frame;
	if (frame->pc == old_pc && frame->registers[frame->stack_register] == old_stack)
		return UNWIND_NO_RULE;
	return frame->pc ? UNWIND_STEPPED : UNWIND_OUTERMOST;
}
