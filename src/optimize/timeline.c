#include "optimize/timeline.h"

#include "base/progress.h"

struct Timeline {
	GTimer *timer;
	json_t *steps;
	char *current;
	double current_start;
};

Timeline *timeline_new(void)
{
	Timeline *timeline = g_new(Timeline, 1);
	*timeline = (Timeline){ .timer = g_timer_new(), .steps = json_array() };
	return timeline;
}

void timeline_free(Timeline *timeline)
{
	g_timer_destroy(timeline->timer);
	json_decref(timeline->steps);
	g_free(timeline->current);
	g_free(timeline);
}

double timeline_seconds(const Timeline *timeline)
{
	return g_timer_elapsed(timeline->timer, NULL);
}

static void end_step(Timeline *timeline)
{
	double now = timeline_seconds(timeline);
	if (timeline->current)
		json_array_append_new(timeline->steps, json_pack("{s:o, s:f}", "name", json_text(timeline->current),
								 "seconds", now - timeline->current_start));
	g_clear_pointer(&timeline->current, g_free);
	timeline->current_start = now;
}

void timeline_step(Timeline *timeline, const char *format, ...)
{
	end_step(timeline);
	va_list arguments;
	va_start(arguments, format);
	timeline->current = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	progress_step("%s", timeline->current);
}

json_t *timeline_finish(Timeline *timeline)
{
	end_step(timeline);
	progress_end();
	return json_incref(timeline->steps);
}
