#include "builder/fit.h"

#include "builder/effect.h"
#include "elf/demangle.h"

enum {
	LOSSES_SHOWN = 10,
};

const Manifest *fit_find_manifest(const GPtrArray *manifests, const char *toolchain, GError **error)
{
	g_autoptr(Strings) stored = strings_new();
	FOR_EACH(const Manifest, manifest, manifests) {
		if (g_str_equal(manifest->toolchain, toolchain))
			return manifest;
		strings_add(stored, manifest->toolchain);
	}
	g_autofree char *summary = strings_summary(stored);
	fail(error, REHONE_ERROR_CHECK,
	     "it was built by %s, and the profiles are for %s. Use that compiler, or run `rehone optimize` with this "
	     "one",
	     toolchain, summary);
	return NULL;
}

typedef struct {
	double least;
	bool in_detail;
	Report *report;
	Strings *shortfalls;
} Fit;

// Takes ownership of @finding.
static void add_finding(const Fit *fit, const char *stage, double share, char *finding)
{
	report_line(fit->report, "%s: %s", stage, finding);
	if (share < fit->least)
		strings_addf(fit->shortfalls, "only %s", finding);
	g_free(finding);
}

static bool fit_profile(const Fit *fit, const Build *build, const Step *step, GError **error)
{
	g_auto(ProfileUse) use = { 0 };
	if (!effect_profile_use(build, step, &use, error))
		return false;
	add_finding(fit, step->stage, use.share, effect_describe_profile_use(&use));
	json_t *costliest = json_array();
	Table *table = fit->in_detail && use.losses->len
			       ? report_table(fit->report, STRV(">of the counts", "`function that has lost them"))
			       : NULL;
	for (guint i = 0; i < MIN(use.losses->len, LOSSES_SHOWN); i++) {
		const Loss *loss = &g_array_index(use.losses, Loss, i);
		g_autofree char *name = demangle(loss->name);
		json_array_append_new(costliest,
				      json_pack("{s:o, s:f}", "name", json_text(name), "share", loss->share));
		if (table) {
			table_cell(table, "%.1f%%", 100 * loss->share);
			table_cell(table, "%s", name);
		}
	}
	json_object_set_new(fit->report->json, "profile",
			    json_pack("{s:f, s:i, s:i, s:o}", "share", use.share, "functions", use.functions,
				      "lost_functions", use.lost_functions, "costliest", costliest));
	return true;
}

static bool fit_order(const Fit *fit, const Build *build, const Manifest *manifest, GError **error)
{
	Placement placement;
	g_autoptr(Strings) gone = strings_new();
	if (!effect_placement(build, manifest, &placement, gone, error))
		return false;
	add_finding(fit, "order", placement_share(&placement), effect_describe_placement(&placement));
	g_autoptr(Strings) names = demangle_all(gone);
	g_autofree char *summary = strings_summary(names);
	if (fit->in_detail && gone->len > 0)
		report_line(fit->report, "Gone, or out of place: %s.", summary);
	json_object_set_new(fit->report->json, "order",
			    json_pack("{s:f, s:i, s:i}", "share", placement_share(&placement), "functions",
				      placement_entries(&placement), "missing_functions",
				      placement.counts[FATE_MISSING]));
	return true;
}

bool fit_report(const Build *build, const Manifest *manifest, double least, bool in_detail, Report *report,
		GError **error)
{
	g_autoptr(Strings) shortfalls = strings_new();
	Fit fit = { least, in_detail, report, shortfalls };
	const Step *pgo = manifest_step(manifest, "pgo");
	if ((pgo && !fit_profile(&fit, build, pgo, error)) ||
	    (manifest_step(manifest, "order") && !fit_order(&fit, build, manifest, error)))
		return false;
	const char *bolt = fields_get(build_binary(build, 0)->link, RECORD_BOLT);
	if (bolt)
		report_line(report, "bolt: %s", bolt);
	if (manifest_step(manifest, "bolt") && (!bolt || bolt[0] == '0'))
		strings_add(shortfalls, "BOLT matched its profile to no function");
	if (manifest_step(manifest, "lto") && !effect_has_lto(build))
		strings_add(shortfalls, "no object was left to LTO");
	return shortfalls->len == 0 || fail(error, REHONE_ERROR_CHECK,
					    "%s, where %g%% is needed. The sources, the flags or the build directory "
					    "are not what they were in training. Run `rehone optimize` again",
					    (const char *)shortfalls->pdata[0], 100 * least);
}
