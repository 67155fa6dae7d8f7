#include "order/visit.h"

#include "base/files.h"
#include "order/chromium.h"
#include "order/touched.h"

enum {
	// What is taken to be read at an address that code refers to, in data that has no known bounds.
	TYPICAL_READ = 64,
};

Survey *survey_new(const Program *program)
{
	Survey *survey = g_new(Survey, 1);
	*survey = (Survey){ program, name_index_new(program), references_find(program),
			    binary_code_hash(program->binary) };
	return survey;
}

void survey_free(Survey *survey)
{
	name_index_free(survey->names);
	references_free(survey->references);
	g_free(survey->code_hash);
	g_free(survey);
}

typedef struct {
	const Survey *survey;
	const Trace *trace;
	Visit *visit;
	bool with_clones;
	guint64 text_start;
	bool *has_constant;
} Matcher;

static guint64 start_of_text(const Program *program)
{
	for (SymbolScan scan = symbols_scan(program->symbol_file, SHT_SYMTAB); symbols_next(&scan);)
		if (g_str_equal(scan.name, CHROMIUM_START_OF_TEXT))
			return scan.symbol.st_value & ~1UL;
	for (Section section = { 0 }; binary_next_section(program->binary, &section);)
		if (g_str_equal(section.name, ".text"))
			return section.header.sh_addr;
	return 0;
}

static void add_constant(const Matcher *matcher, guint unit)
{
	if (!matcher->has_constant[unit])
		units_add(matcher->visit->constants, unit);
	matcher->has_constant[unit] = true;
}

static void find_units(const Matcher *matcher, const Mention *mention, Units *found)
{
	const Survey *survey = matcher->survey;
	if (matcher->visit->same_build || !mention->name) {
		guint unit = program_unit_at(survey->program, mention->address + matcher->text_start);
		if (unit != NO_UNIT && (mention->name || program_unit(survey->program, unit)->kind == UNIT_CODE))
			units_add(found, unit);
		return;
	}
	name_index_exact(survey->names, mention->name, mention->source, found);
	bool exact = found->len > 0;
	if (!exact || matcher->with_clones)
		name_index_related(survey->names, mention->name, mention->source, found);
	matcher->visit->renamed += !exact && found->len > 0;
}

// The numbers of outlined functions mean nothing in another build, so each follows its first caller.
static void add_call(const Matcher *matcher, guint unit, const Mention *mention)
{
	const Program *program = matcher->survey->program;
	g_array_append_val(matcher->visit->calls, ((Use){ unit, mention->process, mention->phase }));
	FOR_EACH_REFERENCE(reference, matcher->survey->references, unit)
		if (matcher->with_clones && reference->call &&
		    name_is_outlined(program_symbol(program, program_unit(program, reference->unit), 0)->name))
			g_array_append_val(matcher->visit->calls,
					   ((Use){ reference->unit, mention->process, mention->phase }));
}

static void match_mentions(const Matcher *matcher)
{
	Visit *visit = matcher->visit;
	g_autoptr(Units) found = units_new();
	for (guint i = 0; i < matcher->trace->mentions->len; i++) {
		const Mention *mention = &g_array_index(matcher->trace->mentions, Mention, i);
		if (matcher->with_clones && mention->name && name_is_outlined(mention->name))
			continue;
		g_array_set_size(found, 0);
		find_units(matcher, mention, found);
		visit->names++;
		if (found->len == 0)
			g_ptr_array_add(visit->missing,
					mention->name ? g_strdup(mention->name)
						      : g_strdup_printf("offset %" G_GUINT64_FORMAT, mention->address));
		for (guint f = 0; f < found->len; f++) {
			if (program_unit(matcher->survey->program, units_at(found, f))->kind == UNIT_CODE)
				add_call(matcher, units_at(found, f), mention);
			else
				add_constant(matcher, units_at(found, f));
		}
	}
}

static bool has_changed(const Survey *survey, const Trace *trace)
{
	g_autoptr(Units) found = units_new();
	for (guint i = 0; i < trace->mentions->len; i++) {
		const Mention *mention = &g_array_index(trace->mentions, Mention, i);
		g_array_set_size(found, 0);
		if (mention->name)
			name_index_exact(survey->names, mention->name, NULL, found);
		if (mention->name && found->len == 0)
			return true;
	}
	return false;
}

// In the same build, the trace has the very pages.
static void add_touched_pages(const Matcher *matcher, const Units *called)
{
	const Program *program = matcher->survey->program;
	const GArray *pages = matcher->trace->touched;
	g_autoptr(Units) read = touched_units(program, matcher->survey->references, called, pages);
	for (guint i = 0; i < read->len; i++)
		add_constant(matcher, units_at(read, i));
	for (guint i = 0; i < pages->len; i++) {
		const Extent *page = &g_array_index(pages, Extent, i);
		guint64 end = page->address + page->size;
		for (guint u = program_unit_from(program, page->address);
		     u < program->units->len && program_unit(program, u)->address < end; u++) {
			const Unit *unit = program_unit(program, u);
			guint64 start = MAX(page->address, unit->address);
			if (matcher->has_constant[u])
				g_array_append_val(matcher->visit->reads,
						   ((Span){ u, start - unit->address,
							    MIN(end, unit->address + unit->size) - start }));
		}
	}
}

// Jump tables, literals and strings have no lasting names. They are taken to be read if code that ran refers to them.
static void add_likely_reads(const Matcher *matcher, const Units *called)
{
	const Program *program = matcher->survey->program;
	Visit *visit = matcher->visit;
	for (guint i = 0; i < visit->constants->len; i++)
		g_array_append_val(visit->reads,
				   ((Span){ units_at(visit->constants, i), 0,
					    program_unit(program, units_at(visit->constants, i))->size }));
	// Where the trace has no data at all, the same goes for data with names.
	bool names_were_traced = visit->constants->len > 0;
	for (guint i = 0; i < called->len; i++) {
		FOR_EACH_REFERENCE(reference, matcher->survey->references, units_at(called, i)) {
			const Unit *unit = program_unit(program, reference->unit);
			if (unit->kind != UNIT_CONSTANT || (unit->symbol_count > 0 && names_were_traced))
				continue;
			add_constant(matcher, reference->unit);
			g_array_append_val(visit->reads, ((Span){ reference->unit, reference->offset,
								  MIN(TYPICAL_READ, unit->size - reference->offset) }));
		}
	}
}

Visit *visit_new(const Survey *survey, const Trace *trace, Clones clones)
{
	Visit *visit = g_new(Visit, 1);
	*visit = (Visit){
		.weight = trace->weight,
		.calls = g_array_new(FALSE, FALSE, sizeof(Use)),
		.constants = units_new(),
		.reads = g_array_new(FALSE, FALSE, sizeof(Span)),
		.same_build = g_strcmp0(trace->code_hash, survey->code_hash) == 0,
		.missing = strings_new(),
	};
	g_autofree bool *has_constant = g_new0(bool, survey->program->units->len);
	bool with_clones = !visit->same_build &&
			   (clones == CLONES_ALWAYS || (clones == CLONES_IF_CHANGED && has_changed(survey, trace)));
	Matcher matcher = {
		survey,	     trace, visit, with_clones, trace->addresses_from_text ? start_of_text(survey->program) : 0,
		has_constant
	};
	match_mentions(&matcher);
	visit->listed_constants = visit->constants->len;
	g_autoptr(Units) called = visit_functions(survey->program, visit);
	(visit->same_build && trace->touched->len > 0 ? add_touched_pages : add_likely_reads)(&matcher, called);
	return visit;
}

void visit_free(Visit *visit)
{
	g_array_unref(visit->calls);
	g_array_unref(visit->constants);
	g_array_unref(visit->reads);
	g_ptr_array_unref(visit->missing);
	g_free(visit);
}

GPtrArray *visits_new(const Survey *survey, const GPtrArray *traces, Clones clones)
{
	GPtrArray *visits = g_ptr_array_new_with_free_func((GDestroyNotify)visit_free);
	FOR_EACH(const Trace, trace, traces)
		g_ptr_array_add(visits, visit_new(survey, trace, clones));
	return visits;
}

Units *visit_functions(const Program *program, const Visit *visit)
{
	Units *functions = units_new();
	g_autofree bool *seen = g_new0(bool, program->units->len);
	for (guint phase = 0; phase < 2; phase++) {
		for (guint i = 0; i < visit->calls->len; i++) {
			const Use *call = &g_array_index(visit->calls, Use, i);
			if (call->phase == phase && !seen[call->unit]) {
				seen[call->unit] = true;
				units_add(functions, call->unit);
			}
		}
	}
	return functions;
}

bool visit_check(const Visit *visit, const Trace *trace, const Program *program, GError **error)
{
	g_autofree char *examples = strings_summary(visit->missing);
	return 2 * visit->missing->len <= visit->names ||
	       fail(error, REHONE_ERROR_INPUT,
		    "%s is not a trace of %s: %u of its %u entries match nothing there, such as %s", trace->origin,
		    path_for_user(program->binary->path), visit->missing->len, visit->names, examples);
}
