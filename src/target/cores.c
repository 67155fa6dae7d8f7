#include "target/cores.h"

static const char *text_of(GHashTable *texts, guint core, const char *name)
{
	g_autofree char *path = g_strdup_printf(CORE_DIRECTORY "%u/%s", core, name);
	return g_hash_table_lookup(texts, path);
}

static guint64 number_of(GHashTable *texts, guint core, const char *name)
{
	const char *text = text_of(texts, core, name);
	return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

static Core describe(GHashTable *texts, guint number)
{
	Core core = { .number = number,
		      .capacity = number_of(texts, number, "cpu_capacity"),
		      .lowest_khz = number_of(texts, number, "cpufreq/cpuinfo_min_freq"),
		      .highest_khz = number_of(texts, number, "cpufreq/cpuinfo_max_freq"),
		      .min_khz = number_of(texts, number, "cpufreq/scaling_min_freq"),
		      .max_khz = number_of(texts, number, "cpufreq/scaling_max_freq"),
		      .current_khz = number_of(texts, number, "cpufreq/scaling_cur_freq") };
	char *steps = (char *)text_of(texts, number, "cpufreq/scaling_available_frequencies");
	core.has_steps = steps != NULL;
	// A driver without steps rounds to 100 MHz.
	core.steady_khz = steps ? core.highest_khz : MAX(core.lowest_khz, core.highest_khz / 200000 * 100000);
	for (guint64 step; steps && (step = g_ascii_strtoull(steps, &steps, 10));)
		if (2 * step >= core.highest_khz)
			core.steady_khz = MIN(core.steady_khz, step);
	return core;
}

GArray *cores_read(Target *target, GError **error)
{
	static const char online[] = "/sys/devices/system/cpu/online";
	g_autoptr(GHashTable) texts = target_read(
		target,
		STRV(online, CORE_DIRECTORY "[0-9]*/cpu_capacity",
		     CORE_DIRECTORY "[0-9]*/cpufreq/{cpuinfo_m??_freq,scaling_???_freq,scaling_available_frequencies}"),
		error);
	if (!texts)
		return NULL;
	GArray *cores = g_array_new(FALSE, FALSE, sizeof(Core));
	for (char *list = g_hash_table_lookup(texts, online); list && g_ascii_isdigit(*list); list += *list == ',') {
		guint64 first = g_ascii_strtoull(list, &list, 10);
		guint64 last = *list == '-' ? g_ascii_strtoull(list + 1, &list, 10) : first;
		for (guint64 number = first; number <= MIN(last, G_MAXUINT16); number++) {
			Core core = describe(texts, (guint)number);
			g_array_append_val(cores, core);
		}
	}
	return cores;
}
