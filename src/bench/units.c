#include "bench/units.h"

#include "base/text.h"

#include <math.h>

typedef struct {
	const char *name;
	const char *base;
	double factor;
} Scale;

static const Scale scales[] = {
	{ "s", "s", 1 },	 { "ns", "s", 1e-9 },	  { "us", "s", 1e-6 },	{ "ms", "s", 1e-3 },
	{ "µs", "s", 1e-6 },	 { "μs", "s", 1e-6 },	  { "ps", "s", 1e-12 }, { "sec", "s", 1 },
	{ "secs", "s", 1 },	 { "seconds", "s", 1 },	  { "min", "s", 60 },	{ "h", "s", 3600 },
	{ "hr", "s", 3600 },	 { "B", "B", 1 },	  { "bytes", "B", 1 },	{ "kB", "B", 1e3 },
	{ "KB", "B", 1e3 },	 { "MB", "B", 1e6 },	  { "GB", "B", 1e9 },	{ "KiB", "B", 1 << 10 },
	{ "MiB", "B", 1 << 20 }, { "GiB", "B", 1 << 30 },
};

// One side of the slash.
typedef struct {
	const char *base;
	size_t length;
	double factor;
} Part;

static Part part_of(const char *text, size_t length)
{
	for (size_t i = 0; i < G_N_ELEMENTS(scales); i++)
		if (strncmp(text, scales[i].name, length) == 0 && scales[i].name[length] == '\0')
			return (Part){ scales[i].base, 1, scales[i].factor };
	return (Part){ text, length, 1 };
}

static Part numerator(const char *unit)
{
	return part_of(unit, strcspn(unit, "/"));
}

// The time of a benchmark is that of one operation, whether or not it says so.
static Part denominator(const char *unit)
{
	const char *slash = strchr(unit, '/');
	return slash && !g_str_equal(slash, "/op") ? part_of(slash + 1, strlen(slash + 1)) : (Part){ "", 0, 1 };
}

static bool same_base(Part a, Part b)
{
	return a.length == b.length && strncmp(a.base, b.base, a.length) == 0;
}

static bool has_base(Part part, const char *base)
{
	return same_base(part, (Part){ base, strlen(base), 1 });
}

double unit_factor(const char *from, const char *to)
{
	if (!same_base(numerator(from), numerator(to)) || !same_base(denominator(from), denominator(to)))
		return NAN;
	return numerator(from).factor / numerator(to).factor * denominator(to).factor / denominator(from).factor;
}

bool unit_is_time(const char *unit)
{
	return has_base(numerator(unit), "s");
}

bool unit_is_rate(const char *unit)
{
	return has_base(denominator(unit), "s") && !unit_is_time(unit);
}

char *unit_format(double value, const char *unit)
{
	Part top = numerator(unit);
	if (isnan(value))
		return g_strdup("-");
	if (value >= 0 && (has_base(top, "s") || has_base(top, "B"))) {
		g_autofree char *scaled = (has_base(top, "s") ? text_duration : text_size)(value * top.factor);
		return g_strconcat(scaled, strchr(unit, '/'), NULL);
	}
	return g_strdup_printf(fabs(value) >= 1000 && fabs(value) < 1e15 ? "%.0f%s%s" : "%.4g%s%s", value,
			       *unit ? " " : "", unit);
}

const char *unit_verdict(const char *unit, bool higher_is_better, Verdict verdict)
{
	if (unit_is_time(unit) || unit_is_rate(unit) || (verdict != VERDICT_FASTER && verdict != VERDICT_SLOWER))
		return verdict_name(verdict);
	return (verdict == VERDICT_FASTER) == higher_is_better ? "more" : "less";
}
