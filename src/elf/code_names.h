// Finds the symbols that some addresses lie in. A profile has far fewer addresses than its binaries have symbols, so
// the symbols stream past the sorted addresses and are never sorted or kept themselves.
#pragma once

#include "elf/binary.h"

typedef struct {
	const char *name; // Borrowed.
	guint64 start;
	guint64 size; // With `open`, the most that it can be.
	bool open; // It reaches to the next symbol.
	bool thumb;
	enum {
		BINDING_WEAK,
		BINDING_LOCAL,
		BINDING_GLOBAL,
		BINDING_LAST_WINS, // It replaces what came before, as in a JIT's map.
	} binding;
} CodeName;

typedef struct CodeNames CodeNames;

// @addresses may be in any order, and each is looked up with @shift added.
CodeNames *code_names_new(const guint64 *addresses, size_t count, guint64 shift);
void code_names_free(CodeNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeNames, code_names_free)

void code_names_offer(CodeNames *names, const CodeName *symbol);
// Offers both symbol tables of @binary, its .gnu_debugdata and its PLT entries. @binary must outlive @names.
void code_names_offer_binary(CodeNames *names, const Binary *binary);
// That of addresses[@index], or NULL. Among aliases it is the one that perf shows. Ends the offers.
const CodeName *code_names_get(CodeNames *names, size_t index);
