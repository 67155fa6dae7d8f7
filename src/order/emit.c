#include "order/emit.h"

#include "base/files.h"
#include "order/order_file.h"

typedef struct {
	const Emission *emission;
	const Program *program;
	GString *text;
	GHashTable *seen; // The lines so far, and those that must never be written.
} Writer;

static void writer_clear(Writer *writer)
{
	g_string_free(writer->text, TRUE);
	g_hash_table_unref(writer->seen);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

static Writer writer_for(const Emission *emission)
{
	return (Writer){ emission, emission->survey->program, g_string_new(NULL), string_set_new() };
}

static void add_once(Writer *writer, const char *line)
{
	if (g_hash_table_add(writer->seen, g_strdup(line))) {
		g_string_append(writer->text, line);
		g_string_append_c(writer->text, '\n');
	}
}

static void add_comment(Writer *writer, const char *comment)
{
	g_string_append_printf(writer->text, writer->emission->linker == LINKER_GNU ? "/* %s */\n" : "%s\n", comment);
}

// lld moves every local symbol of a listed name. Moving one in .init_array would change the order of constructors.
static void forbid_constructor_names(Writer *writer)
{
	const Binary *binary = writer->program->symbol_file;
	g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
	for (Section section = { 0 }; binary_next_section(binary, &section);)
		if (g_strv_contains(STRV(".init_array", ".fini_array", ".preinit_array", ".ctors", ".dtors"),
				    section.name))
			g_hash_table_add(arrays, GSIZE_TO_POINTER(elf_ndxscn(section.handle)));
	for (SymbolScan scan = symbols_scan(binary, SHT_SYMTAB); symbols_next(&scan);)
		if (g_hash_table_contains(arrays, GUINT_TO_POINTER(scan.symbol.st_shndx)))
			g_hash_table_add(writer->seen, g_strdup(scan.name));
}

// One line for a unit, in whatever form.
typedef void UnitWriter(Writer *writer, const Unit *unit);

static void write_symbol(Writer *writer, const Unit *unit)
{
	if (unit->symbol_count > 0)
		add_once(writer, program_symbol(writer->program, unit, 0)->name);
}

// Returns the pattern of the unit's file, and sets @list to its quoted sections; or returns NULL if it has none.
static char *find_pattern(const Writer *writer, const Unit *unit, char **list)
{
	g_autoptr(Strings) names = strings_new();
	g_autofree char *file = section_finder_find(writer->emission->sections, unit, names);
	g_autofree char *joined = strings_join(names, "\" \"");
	*list = g_strdup_printf("\"%s\"", joined);
	// Every file's plain .text or .rodata would come along.
	bool too_wide = g_str_equal(file, "*") && g_strv_contains(STRV(".text", ".rodata"), joined);
	return unit->movable && names->len > 0 && !too_wide ? g_steal_pointer(&file) : NULL;
}

static void write_pattern(Writer *writer, const Unit *unit)
{
	g_autofree char *list = NULL;
	g_autofree char *file = find_pattern(writer, unit, &list);
	g_autofree char *line = file ? g_strdup_printf("\t\t%s(%s)", file, list) : NULL;
	if (line)
		add_once(writer, line);
}

// gold cannot tell one file's .text from another's.
static void write_section(Writer *writer, const Unit *unit)
{
	g_autoptr(Strings) names = strings_new();
	g_free(section_finder_find(writer->emission->sections, unit, names));
	FOR_EACH_STRING(name, names)
		if (unit->movable && !g_strv_contains(STRV(".text", ".rodata"), name))
			add_once(writer, name);
}

static void write_sequence(Writer *writer, const Sequence *sequence, UnitWriter *write)
{
	for (guint i = 0; i < sequence->units->len; i++) {
		if (i == sequence->traced)
			add_comment(writer, ORDER_UNTRACED);
		write(writer, program_unit(writer->program, units_at(sequence->units, i)));
	}
}

static void write_other_functions(Writer *writer, UnitWriter *write)
{
	if (writer->emission->layout->code.traced == writer->emission->layout->code.units->len)
		add_comment(writer, ORDER_UNTRACED);
	for (guint i = 0; i < writer->program->units->len; i++)
		if (program_unit(writer->program, i)->kind == UNIT_CODE && program_unit(writer->program, i)->movable)
			write(writer, program_unit(writer->program, i));
}

// lld puts what is not listed last, and data without a name cannot be listed. To have the data that is read lie
// beside that, all the other data with names goes first.
static void write_data_last(Writer *writer)
{
	const Units *data = writer->emission->layout->data.units;
	g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
	for (guint i = 0; i < data->len; i++)
		g_hash_table_add(listed, (char *)program_symbol(writer->program,
								program_unit(writer->program, units_at(data, i)), 0)
						 ->name);
	for (guint i = 0; i < writer->program->units->len; i++) {
		const Unit *unit = program_unit(writer->program, i);
		if (unit->kind == UNIT_CONSTANT && unit->movable &&
		    !g_hash_table_contains(listed, program_symbol(writer->program, unit, 0)->name))
			write_symbol(writer, unit);
	}
	for (guint i = data->len; i-- > 0;) {
		if (i + 1 == writer->emission->layout->data.traced)
			add_comment(writer, ORDER_TRACED);
		write_symbol(writer, program_unit(writer->program, units_at(data, i)));
	}
}

// lld merges all strings and literals into one piece, in which it chooses the places. Those of the files without
// traced code can still be kept out of it.
static void write_merged_data(Writer *writer)
{
	const Sequence *code = &writer->emission->layout->code;
	g_autoptr(GHashTable) files = string_set_new();
	g_autoptr(GHashTable) patterns = string_set_new();
	g_autoptr(Units) traced_first = units_new();
	g_array_append_vals(traced_first, code->units->data, code->traced);
	for (guint unit = 0; unit < writer->program->units->len; unit++)
		units_add(traced_first, unit);
	// The list must not be empty.
	g_string_append(writer->text, "\t\t*(EXCLUDE_FILE(\n\t\t\t*crtn.o\n");
	for (guint i = 0; i < traced_first->len; i++) {
		const InputSection *section = program_unit(writer->program, units_at(traced_first, i))->section;
		if (!section || !section->file || !g_hash_table_add(files, g_strdup(section->file)))
			continue;
		char *pattern = sections_file_pattern(section->file);
		if (g_hash_table_add(patterns, pattern) && i >= code->traced && !g_str_equal(pattern, "*"))
			g_string_append_printf(writer->text, "\t\t\t%s\n", pattern);
	}
	g_string_append(writer->text, "\t\t) .rodata.str* .rodata.cst*)\n");
}

// Writes the units from @first on for as long as they are in the linker's own order, and returns where that ends.
// They share a statement for each file, because lld goes through all sections for each statement.
static guint write_data_run(Writer *writer, const Sequence *data, guint first)
{
	g_autoptr(Strings) files = strings_new();
	g_autoptr(GHashTable) lists =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
	guint end = first;
	do {
		g_autofree char *list = NULL;
		g_autofree char *file =
			find_pattern(writer, program_unit(writer->program, units_at(data->units, end)), &list);
		if (file && !g_hash_table_contains(lists, file)) {
			strings_add(files, file);
			g_hash_table_insert(lists, files->pdata[files->len - 1], strings_new());
		}
		if (file)
			strings_add(g_hash_table_lookup(lists, file), list);

		end++;
	} while (end < data->units->len && end != data->traced &&
		 units_at(data->units, end) > units_at(data->units, end - 1));
	FOR_EACH_STRING(file, files) {
		g_autofree char *list = strings_join(g_hash_table_lookup(lists, file), "\n\t\t\t");
		g_string_append_printf(writer->text, "\t\t%s(%s)\n", file, list);
	}
	return end;
}

// A section of its own, inserted into the default script, leaves the linker's grouping of the rest as it is.
static void write_data_script(Writer *writer)
{
	const Sequence *data = &writer->emission->layout->data;
	g_string_append(writer->text, "SECTIONS {\n\t.rodata.ordered : {\n");
	if (writer->emission->linker == LINKER_LLD)
		write_merged_data(writer);
	for (guint i = 0; i < data->units->len;)
		i = write_data_run(writer, data, i);
	g_string_append(writer->text, "\t}\n} INSERT BEFORE .rodata;\n");
}

// -Wl would split a path at its commas.
static bool save(const Writer *writer, const char *path, const char *option, Strings *flags, GError **error)
{
	strings_add(flags, "-Xlinker");
	strings_addf(flags, "%s=%s", option, path);
	return file_write(path, writer->text->str, writer->text->len, error);
}

bool emit_puts_data_last(const Program *program, Linker linker)
{
	return linker == LINKER_LLD && !program->map;
}

static bool emit_for_lld(Writer *writer, const char *path, Strings *flags, GError **error)
{
	const Emission *emission = writer->emission;
	const Layout *layout = emission->layout;
	bool has_data = layout->data.units->len > 0;
	forbid_constructor_names(writer);
	write_sequence(writer, &layout->code, write_symbol);
	if (emission->list_the_rest)
		write_other_functions(writer, write_symbol);
	if (has_data && emit_puts_data_last(writer->program, LINKER_LLD))
		write_data_last(writer);
	// lld warns about functions that LTO has made local, and then places them anyway.
	strings_add(flags, "-Wl,--no-warn-symbol-ordering");
	if (!save(writer, path, "--symbol-ordering-file", flags, error))
		return false;
	if (!has_data || emit_puts_data_last(writer->program, LINKER_LLD))
		return true;
	g_auto(Writer) script = writer_for(emission);
	g_autofree char *script_path = g_strconcat(path, ".ld", NULL);
	write_data_script(&script);
	return save(&script, script_path, "--script", flags, error);
}

// gold puts what is not listed first.
static bool emit_for_gold(Writer *writer, const char *path, Strings *flags, GError **error)
{
	write_sequence(writer, &writer->emission->layout->code, write_section);
	if (writer->program->map)
		write_other_functions(writer, write_section);
	g_string_append(writer->text, ".text\n.text.*\n");
	write_sequence(writer, &writer->emission->layout->data, write_section);
	g_string_append(writer->text, writer->emission->layout->data.units->len > 0 ? ".rodata\n.rodata.*\n" : "");
	return save(writer, path, "--section-ordering-file", flags, error);
}

static bool emit_for_gnu_ld(Writer *writer, const char *path, Strings *flags, GError **error)
{
	const Layout *layout = writer->emission->layout;
	g_string_append(writer->text, "SECTIONS {\n\t.text.ordered : {\n");
	write_sequence(writer, &layout->code, write_pattern);
	g_string_append(writer->text, "\t}\n} INSERT BEFORE .text;\n");
	if (layout->data.units->len > 0)
		write_data_script(writer);
	return save(writer, path, "--script", flags, error);
}

Strings *emit_for_linker(const Emission *emission, const char *path, GError **error)
{
	g_auto(Writer) writer = writer_for(emission);
	g_autofree char *baseline = g_strdup_printf(ORDER_BASELINE "%" G_GUINT64_FORMAT, emission->baseline_bytes);
	if (emission->baseline_bytes)
		add_comment(&writer, baseline);
	g_autoptr(Strings) flags = strings_new();
	bool saved = emission->linker == LINKER_LLD    ? emit_for_lld(&writer, path, flags, error)
		     : emission->linker == LINKER_GOLD ? emit_for_gold(&writer, path, flags, error)
						       : emit_for_gnu_ld(&writer, path, flags, error);
	return saved ? g_steal_pointer(&flags) : NULL;
}

static void list_unit(Writer *writer, const Unit *unit, bool aliases)
{
	for (guint i = 0; i < MIN(unit->symbol_count, aliases ? G_MAXUINT : 1); i++) {
		const Symbol *symbol = program_symbol(writer->program, unit, i);
		bool qualified =
			symbol->source && name_index_is_ambiguous(writer->emission->survey->names, symbol->name);
		g_autofree char *entry =
			qualified ? g_strconcat(ORDER_SOURCE, symbol->source, "\n", symbol->name, NULL) : NULL;
		if (!g_hash_table_contains(writer->seen, symbol->name))
			add_once(writer, entry ? entry : symbol->name);
	}
}

char *emit_list(const Survey *survey, const Layout *layout, bool derive, bool aliases)
{
	Emission emission = { .survey = survey, .layout = layout, .linker = LINKER_LLD };
	g_auto(Writer) writer = writer_for(&emission);
	forbid_constructor_names(&writer);
	if (derive)
		add_comment(&writer, ORDER_DERIVE);
	const Sequence *const sequences[] = { &layout->code, &layout->data };
	for (size_t s = 0; s < G_N_ELEMENTS(sequences); s++)
		for (guint i = 0; i < sequences[s]->traced; i++)
			list_unit(&writer, program_unit(survey->program, units_at(sequences[s]->units, i)), aliases);
	return g_strdup(writer.text->str);
}
