#include "order/page_map.h"

#include "base/files.h"
#include "base/text.h"
#include "report/html.h"

enum {
	TEXT_CELLS = 60,
	PICTURE_COLUMNS = 256,
	// Larger sections have several pages to a square.
	PICTURE_ROWS = 48,
};

// The pages of one section.
typedef struct {
	const char *name;
	const guint8 *states;
	guint64 count;
} Stretch;

// Those that are loaded, and are at least a hundredth of the file.
static GArray *stretches_of(const PageMap *map, const Machine *machine)
{
	GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
	const GByteArray *pages = map->cost->pages;
	for (Section section = { 0 }; binary_next_section(map->binary, &section);) {
		guint64 first = section.header.sh_offset / machine->page_size;
		guint64 end = MIN((section.header.sh_offset + section.header.sh_size - 1) / machine->page_size + 1,
				  pages->len);
		if ((section.header.sh_flags & SHF_ALLOC) && section.header.sh_type != SHT_NOBITS && first < end &&
		    section.header.sh_size >= g_bytes_get_size(map->binary->bytes) / 100)
			g_array_append_val(stretches, ((Stretch){ section.name, pages->data + first, end - first }));
	}
	return stretches;
}

static guint64 count_at_least(const Stretch *stretch, guint64 first, guint64 count, PageState state)
{
	guint64 found = 0;
	for (guint64 page = first; page < MIN(first + count, stretch->count); page++)
		found += stretch->states[page] >= state;
	return found;
}

static char *text_bar(const Stretch *stretch, guint64 pages_per_cell)
{
	GString *bar = g_string_new(NULL);
	for (guint64 page = 0; page < stretch->count; page += pages_per_cell) {
		guint64 cell = MIN(pages_per_cell, stretch->count - page);
		guint64 touched = count_at_least(stretch, page, cell, PAGE_TOUCHED);
		const char *mark = 2 * touched >= cell				    ? "#"
				   : touched					    ? "+"
				   : count_at_least(stretch, page, cell, PAGE_READ) ? "-"
										    : ".";
		g_string_append(bar, mark);
	}
	return g_string_free(bar, FALSE);
}

static char *size_at_least(const Stretch *stretch, PageState state, const Machine *machine)
{
	return text_size((double)(count_at_least(stretch, 0, stretch->count, state) * machine->page_size));
}

void page_map_report(const PageMap *maps, size_t count, const Machine *machine, Report *report)
{
	// The bars share one scale, on which half of the file fills the width.
	guint64 pages_per_cell = maps[0].cost->pages->len / 2 / TEXT_CELLS + 1;
	for (const PageMap *map = maps; map < maps + count; map++) {
		Table *table =
			report_table(report, STRV(map->label, ">read",
						  "# mostly touched  + partly  - only read ahead  . left on disk"));
		g_autoptr(GArray) stretches = stretches_of(map, machine);
		for (guint i = 0; i < stretches->len; i++) {
			const Stretch *stretch = &g_array_index(stretches, Stretch, i);
			table_cell(table, "%s", stretch->name);
			table_take(table, size_at_least(stretch, PAGE_READ, machine));
			table_take(table, text_bar(stretch, MAX(pages_per_cell, stretch->count / TEXT_CELLS + 1)));
		}
	}
}

static PageState state_of_square(const Stretch *stretch, guint64 square, guint64 pages)
{
	return count_at_least(stretch, square * pages, pages, PAGE_TOUCHED) ? PAGE_TOUCHED
	       : count_at_least(stretch, square * pages, pages, PAGE_READ)  ? PAGE_READ
									    : PAGE_UNREAD;
}

// A rectangle for each run of equal squares in a row.
static void append_picture(GString *html, const Stretch *stretch, guint64 pages_per_square)
{
	guint squares = (guint)((stretch->count - 1) / pages_per_square + 1);
	g_string_append_printf(html, "<svg viewBox=\"0 0 %d %u\" role=\"img\" shape-rendering=\"crispEdges\">",
			       PICTURE_COLUMNS, (squares - 1) / PICTURE_COLUMNS + 1);
	for (guint start = 0, end; start < squares; start = end) {
		PageState state = state_of_square(stretch, start, pages_per_square);
		for (end = start + 1; end < squares && end % PICTURE_COLUMNS &&
				      state_of_square(stretch, end, pages_per_square) == state;)
			end++;
		g_string_append_printf(html, "<rect class=\"s%d\" x=\"%u\" y=\"%u\" width=\"%u\" height=\"1\"/>", state,
				       start % PICTURE_COLUMNS, start / PICTURE_COLUMNS, end - start);
	}
	g_string_append(html, "</svg>\n");
}

char *page_map_html(const PageMap *maps, size_t count, const Machine *machine)
{
	guint64 pages_per_square = maps[0].cost->pages->len / 2 / PICTURE_ROWS / PICTURE_COLUMNS + 1;
	g_autofree char *square = text_size((double)(pages_per_square * machine->page_size));
	GString *html = g_string_new(
		"<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>Page map</title>\n"
		"<style>body{font:15px "
		"system-ui,sans-serif;margin:2em;color:#222;background:#fff}main{display:flex;gap:2em}"
		"section{flex:1;max-width:60em}h3{font-size:1em;font-weight:400;margin:1em 0 .3em}svg{display:block}"
		".s0{fill:#e4e6e8;background:#e4e6e8}.s1{fill:#f0b45c;background:#f0b45c}"
		".s2{fill:#1f5fa8;background:#1f5fa8}i{display:inline-block;width:1em;height:1em;margin:0 .3em -.15em "
		"1em}"
		"</style>\n");
	html_append(html,
		    "<h1>Predicted cold start of %s</h1>\n<p>Each square is %s of the file."
		    "<i class=\"s2\"></i>touched<i class=\"s1\"></i>only read ahead<i class=\"s0\"></i>left on "
		    "disk</p>\n<main>\n",
		    path_name(maps[count - 1].binary->path), square);
	for (const PageMap *map = maps; map < maps + count; map++) {
		g_autofree char *total = text_size((double)map->cost->read_bytes);
		html_append(html, "<section><h2>%s: %s read</h2>\n", map->label, total);
		g_autoptr(GArray) stretches = stretches_of(map, machine);
		for (guint i = 0; i < stretches->len; i++) {
			const Stretch *stretch = &g_array_index(stretches, Stretch, i);
			g_autofree char *read = size_at_least(stretch, PAGE_READ, machine);
			g_autofree char *size = size_at_least(stretch, PAGE_UNREAD, machine);
			html_append(html, "<h3><b>%s</b> %s of %s</h3>\n", stretch->name, read, size);
			append_picture(html, stretch, pages_per_square);
		}
		g_string_append(html, "</section>\n");
	}
	g_string_append(html, "</main></html>\n");
	return g_string_free(html, FALSE);
}
