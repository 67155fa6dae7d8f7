#include "optimize/loop.h"

#include "base/tree.h"

#include <math.h>

double loop_seconds_left(const Loop *loop)
{
	double budget = loop->project->budget_seconds;
	return budget > 0 ? budget - timeline_seconds(loop->timeline) : INFINITY;
}

double loop_seconds_to_explore(const Loop *loop)
{
	static const double default_budget_seconds = 30 * 60;
	static const double proof_runs = 2 * 40;
	double budget = loop->project->budget_seconds > 0 ? loop->project->budget_seconds : default_budget_seconds;
	return budget - timeline_seconds(loop->timeline) -
	       fmin(proof_runs * (loop->training_seconds + loop->test_seconds), budget / 3);
}

Target *loop_target(const Loop *loop, const Workload *workload)
{
	guint index = 0;
	if (!g_ptr_array_find(loop->project->train, workload, &index))
		g_ptr_array_find(loop->project->test, workload, &index);
	return loop->targets->pdata[index % loop->targets->len];
}

char *loop_scratch(const Loop *loop, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(loop->workspace->work, name, NULL);
	return tree_reset(path, error) ? g_steal_pointer(&path) : NULL;
}

void loop_note(Loop *loop, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *note = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	strings_add_once(loop->notes, note);
}
