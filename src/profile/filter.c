#include "profile/filter.h"

#include "base/intervals.h"

struct Filter {
	const RecordingOptions *options;
	Intervals pids;
	Intervals tids;
	Intervals cpus;
};

static bool parse_list(const char *list, const char *option, Intervals *numbers, GError **error)
{
	if (list && !g_regex_match_simple("^[0-9]{1,10}(-[0-9]{1,10})?(,[0-9]{1,10}(-[0-9]{1,10})?)*$", list, 0, 0))
		return fail(error, REHONE_ERROR_INPUT, "%s: '%s' is not a list such as 0,2-3", option, list);
	for (char *end; list && *list; list = end + (*end == ',')) {
		guint64 first = g_ascii_strtoull(list, &end, 10);
		guint64 last = *end == '-' ? g_ascii_strtoull(end + 1, &end, 10) : first;
		intervals_add(numbers, first, last + 1, 0);
	}
	return true;
}

Filter *filter_new(const RecordingOptions *options, GError **error)
{
	g_autoptr(Filter) filter = g_new0(Filter, 1);
	filter->options = options;
	bool parsed = parse_list(options->pids, "--pid", &filter->pids, error) &&
		      parse_list(options->tids, "--tid", &filter->tids, error) &&
		      parse_list(options->cpus, "--cpu", &filter->cpus, error);
	return parsed ? g_steal_pointer(&filter) : NULL;
}

void filter_free(Filter *filter)
{
	intervals_clear(&filter->pids);
	intervals_clear(&filter->tids);
	intervals_clear(&filter->cpus);
	g_free(filter);
}

// Only * and ? are special, since names are full of brackets.
bool globs_match(char **globs, const char *text)
{
	for (char **glob = globs; glob && *glob; glob++)
		if (g_str_equal(*glob, text) ||
		    (g_utf8_validate(text, -1, NULL) && g_pattern_match_simple(*glob, text)))
			return true;
	return !globs;
}

bool filter_passes_event(const Filter *filter, const char *name)
{
	g_autofree char *plain = event_plain_name(name, true);
	return globs_match(filter->options->events, name) || globs_match(filter->options->events, plain);
}

static bool is_listed(Intervals *numbers, guint32 number)
{
	return !numbers->ranges || intervals_find(numbers, number, NO_ID) != NO_ID;
}

bool filter_passes_thread(Filter *filter, const Thread *thread)
{
	return is_listed(&filter->pids, thread->pid) && is_listed(&filter->tids, thread->tid) &&
	       globs_match(filter->options->threads, thread->name);
}

bool filter_passes_cpu(Filter *filter, guint32 cpu)
{
	return is_listed(&filter->cpus, cpu);
}
