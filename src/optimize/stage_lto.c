// Link-time optimisation, with a linker that can do it for this compiler.
#include "builder/effect.h"
#include "builder/link.h"
#include "elf/binary.h"
#include "optimize/stage.h"
#include "toolchain/linker.h"

// Up to this much code, clang's full LTO costs little more time than ThinLTO, and sees more.
#define FULL_LTO_CODE_BYTES (4 << 20)

static const char *lto_flag(const Loop *loop, const Build *build)
{
	if (loop->compiler->family == COMPILER_GCC)
		return "-flto=auto";
	guint64 largest = 0;
	FOR_EACH(const Artifact, artifact, build->artifacts) {
		g_autoptr(Binary) binary = binary_open(artifact->path, NULL);
		largest = MAX(largest, binary ? binary_code_size(binary) : 0);
	}
	return largest <= FULL_LTO_CODE_BYTES ? "-flto=full" : "-flto=thin";
}

// Flags that choose a linker, best first; "" keeps the project's own.
static Strings *linker_choices(const Loop *loop, const Strings *link, GError **error)
{
	g_autoptr(Strings) driver = link_driver(link, true);
	Linker own;
	if (!linker_identify(strings_strv(driver), &own, error))
		return NULL;
	// lld cannot read GCC's LTO objects, and leaves their functions out without a word.
	if (loop->compiler->family == COMPILER_GCC)
		return strings_from(STRV(own == LINKER_LLD ? "-fuse-ld=bfd" : ""));
	bool chosen = fields_get(link, RECORD_LINKER_FLAG);
	g_autofree char *versioned = g_strdup_printf("-fuse-ld=lld-%u", loop->compiler->major);
	return strings_from(chosen ? STRV("", "-fuse-ld=lld", versioned, "-fuse-ld=bfd")
				   : STRV("-fuse-ld=lld", versioned, ""));
}

static Step *step_with(const Loop *loop, const char *flag, const char *linker_choice)
{
	Step *step = step_new(stage_lto.name, NULL);
	strings_add(step->compile_flags, flag);
	strings_add(step->link_flags, flag);
	if (*linker_choice)
		strings_add(step->link_flags, linker_choice);
	step_add_sections(step, loop);
	return step;
}

static Step *prepare(const Stage *stage, Loop *loop, const Variant *base, unsigned attempt, GError **error)
{
	if (effect_has_lto(loop->baseline->build)) {
		fail(error, REHONE_ERROR_CHECK, "already on in the project's own build");
		return NULL;
	}
	if (loop->compiler->family == COMPILER_RUST) {
		Step *step = attempt == 0 ? step_new(stage->name, NULL) : NULL;
		if (step)
			strings_add_all(step->compile_flags, STRV("-Clto=fat", "-Ccodegen-units=1"));
		return step;
	}
	const Strings *link = build_binary(loop->baseline->build, 0)->link;
	g_autoptr(Strings) choices = linker_choices(loop, link, error);
	g_autofree char *directory = choices ? loop_scratch(loop, stage_lto.name, error) : NULL;
	if (!directory)
		return NULL;

	// The first attempt takes the first linker that works; the second, the last choice.
	for (guint i = attempt == 0 ? 0 : MAX(choices->len - 1, 1); attempt < 2 && i < choices->len; i++) {
		g_autoptr(Step) step = step_with(loop, lto_flag(loop, base->build), choices->pdata[i]);
		if (stage_can_link(loop, loop->baseline, strings_strv(step->link_flags), directory))
			return g_steal_pointer(&step);
	}
	if (attempt == 0)
		fail(error, REHONE_ERROR_FAILED, "no linker here can do LTO for %s. On Debian, install %s-%u",
		     loop->compiler->version, loop->compiler->family == COMPILER_GCC ? "gcc" : "lld",
		     loop->compiler->major);
	return NULL;
}

static char *check(const Variant *variant, const Step *step, GError **error)
{
	if (!effect_has_lto(variant->build)) {
		fail(error, REHONE_ERROR_CHECK, "no object was left to the link: the build turns LTO off");
		return NULL;
	}
	g_autoptr(Strings) notable = strings_new();
	FOR_EACH_STRING(flag, step->link_flags)
		if (g_str_has_prefix(flag, "-flto") || g_str_has_prefix(flag, "-fuse-ld"))
			strings_add(notable, flag);
	return strings_join(notable->len ? notable : step->compile_flags, " ");
}

const Stage stage_lto = {
	.name = "lto",
	.prepare = prepare,
	.check = check,
	.for_size_too = true,
};
