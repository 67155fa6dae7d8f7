#include "pgo/text.h"

#include "pgo/values.h"

static void append_number(GString *text, guint64 number)
{
	char digits[21];
	char *start = digits + sizeof digits;
	*--start = '\n';
	do
		*--start = (char)('0' + number % 10);
	while (number /= 10);
	g_string_append_len(text, start, digits + sizeof digits - start);
}

static void append_labelled(GString *text, const char *label, guint64 number)
{
	g_string_append(text, label);
	append_number(text, number);
}

static const char *name_or_unknown(const Profile *profile, guint64 hash)
{
	const char *name = profile_name(profile, hash);
	return name ? name : TEXT_UNKNOWN_TARGET;
}

static void append_header(GString *text, const Profile *profile)
{
	guint64 unwritten = profile->flags;
	for (const TextFlag *flag = text_flags; flag->line; flag++) {
		if (flag->flags && (unwritten & flag->flags) == flag->flags) {
			g_string_append_printf(text, "%s\n", flag->line);
			unwritten &= ~flag->flags;
		}
	}
	// Without a flag it would merge with IR profiles.
	if (!(profile->flags & FLAG_IR))
		g_string_append(text, ":fe\n");
	if (!(profile->flags & FLAG_TEMPORAL))
		return;
	append_labelled(text, TEXT_TRACES "\n# Num Temporal Profile Traces:\n", profile->traces->len);
	append_labelled(text, "# Temporal Profile Trace Stream Size:\n", profile->traces_seen);
	FOR_EACH(const TemporalTrace, trace, profile->traces) {
		append_labelled(text, "# Weight:\n", trace->weight);
		for (guint i = 0; i < trace->functions->len; i++)
			g_string_append_printf(text, "%s,",
					       name_or_unknown(profile, g_array_index(trace->functions, guint64, i)));
		g_string_append(text, trace->functions->len ? "\n" : ",\n");
	}
	g_string_append_c(text, '\n');
}

// Returns where the values of the next site start.
static guint append_site(GString *text, const Profile *profile, const GArray *values, guint first, ValueKind kind,
			 guint32 site)
{
	guint end = first;
	while (end < values->len && g_array_index(values, ValueCount, end).kind == kind &&
	       g_array_index(values, ValueCount, end).site == site)
		end++;
	append_number(text, end - first);
	for (guint i = first; i < end; i++) {
		const ValueCount *value = &g_array_index(values, ValueCount, i);
		if (kind == VALUE_MEMORY_SIZE)
			g_string_append_printf(text, "%" G_GUINT64_FORMAT, value->value);
		else
			g_string_append(text, name_or_unknown(profile, value->value));
		append_labelled(text, ":", value->count);
	}
	return end;
}

static void append_values(GString *text, const Profile *profile, const Record *record)
{
	static const char *const labels[] = { "# ValueKind = IPVK_IndirectCallTarget:\n",
					      "# ValueKind = IPVK_MemOPSize:\n", "# ValueKind = IPVK_VTableTarget:\n" };
	guint kinds = 0;
	for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++)
		kinds += record->site_counts[kind] > 0;
	if (kinds == 0)
		return;
	append_labelled(text, "# Num Value Kinds:\n", kinds);
	g_autoptr(GArray) values = values_settled(record);
	guint next = 0;
	for (ValueKind kind = 0; kind < VALUE_KIND_COUNT; kind++) {
		if (record->site_counts[kind] == 0)
			continue;
		append_labelled(text, labels[kind], kind);
		append_labelled(text, "# NumValueSites:\n", record->site_counts[kind]);
		for (guint32 site = 0; site < record->site_counts[kind]; site++)
			next = append_site(text, profile, values, next, kind, site);
	}
}

GBytes *profile_text_write(const Profile *profile)
{
	GString *text = g_string_new(NULL);
	append_header(text, profile);
	g_autoptr(GPtrArray) records = profile_sorted(profile);
	FOR_EACH(const Record, record, records) {
		g_string_append(text, record->name);
		append_labelled(text, "\n# Func Hash:\n", record->structure_hash);
		append_labelled(text, "# Num Counters:\n", record->counter_count);
		g_string_append(text, "# Counter Values:\n");
		for (guint32 i = 0; i < record->counter_count; i++)
			append_number(text, record->counters[i]);
		if (record->bitmap_size > 0)
			g_string_append_printf(text, "# Num Bitmap Bytes:\n$%u\n# Bitmap Byte Values:\n",
					       record->bitmap_size);
		for (guint32 i = 0; i < record->bitmap_size; i++)
			g_string_append_printf(text, "0x%x\n", record->bitmap[i]);
		append_values(text, profile, record);
		g_string_append_c(text, '\n');
	}
	return g_string_free_to_bytes(text);
}
