#include "project/benchmarks.h"

static void benchmark_free(void *pointer)
{
	Benchmark *benchmark = pointer;
	g_free(benchmark->name);
	g_free(benchmark->tag);
	g_free(benchmark->artifact);
	g_ptr_array_unref(benchmark->files);
	g_free(benchmark->output);
	g_free(benchmark);
}

GPtrArray *benchmarks_new(void)
{
	return g_ptr_array_new_with_free_func(benchmark_free);
}

Benchmark *benchmarks_add(GPtrArray *benchmarks, const char *name)
{
	Benchmark *benchmark = g_new(Benchmark, 1);
	*benchmark = (Benchmark){ .name = g_strdup(name),
				  .files = strings_new(),
				  .output = g_strdup_printf("%s/%s.profdata", name, name) };
	g_ptr_array_add(benchmarks, benchmark);
	return benchmark;
}

static Benchmark *add_of_aosp(GPtrArray *benchmarks, const char *name, const char *collector,
			      const char *const *programs)
{
	Benchmark *benchmark = benchmarks_add(benchmarks, name);
	benchmark->tag = g_strconcat("apct/perf/pgo/", collector, NULL);
	benchmark->artifact = g_strdup("*_data_local_tmp_pgo_*zip");
	for (; programs && *programs; programs++) {
		strings_addf(benchmark->files, "%s.profraw", *programs);
		strings_addf(benchmark->files, "%s_64.profraw", *programs);
	}
	return benchmark;
}

GPtrArray *benchmarks_of_aosp(void)
{
	GPtrArray *benchmarks = benchmarks_new();
	Benchmark *dex2oat = add_of_aosp(benchmarks, "dex2oat", "apk-profile-collector", NULL);
	g_free(dex2oat->output);
	dex2oat->output = g_strdup("art/dex2oat_arm_arm64.profdata");
	add_of_aosp(benchmarks, "hwui", "profile-collector", STRV("hwuimacro", "hwuimicro", "skia_nanobench"));
	add_of_aosp(benchmarks, "hwbinder", "profile-collector", STRV("hwbinder"));
	return benchmarks;
}
