#include "shim/records.h"

#include "shim/session.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

static void write_flag(FILE *record, const char *key, bool set)
{
	if (set)
		field_write(record, key, "");
}

static void write_paths(FILE *record, const Session *session, const char *key, const List *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		field_write(record, key, path_absolute(session, paths->items[i]));
}

static const char *output_for(const Arguments *arguments, const char *source)
{
	if (arguments->output)
		return arguments->output;
	if (arguments->action == ACTION_LINK)
		return "a.out";
	const char *name = base_name(source);
	const char *dot = strrchr(name, '.');
	return format("%.*s.o", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

static void write_hash(FILE *record, const char *path)
{
	size_t size;
	char *object = read_file(path, &size);
	if (object)
		field_write(record, RECORD_HASH, hash_in_hex(object, size));
	free(object);
}

void record_compile(const Session *session, const Plan *plan, const Arguments *arguments, const char *evidence)
{
	char *records;
	size_t size;
	FILE *record = open_memstream(&records, &size);
	struct timeval now;
	gettimeofday(&now, NULL);
	const char *time = format("%lld%06ld", (long long)now.tv_sec, (long)now.tv_usec);
	for (size_t i = 0; i < arguments->sources.count; i++) {
		const char *source = arguments->sources.items[i];
		const char *output = output_for(arguments, source);
		field_write(record, RECORD_KIND, KIND_COMPILE);
		field_write(record, RECORD_TOOLCHAIN, plan->toolchain);
		field_write(record, RECORD_SOURCE, path_absolute(session, source));
		field_write(record, RECORD_OUTPUT, path_absolute(session, output));
		if (arguments->action == ACTION_COMPILE)
			write_hash(record, output);
		if (arguments->level)
			field_write(record, RECORD_OPTIMISED, arguments->level);
		field_write(record, RECORD_TIME, time);
		write_flag(record, RECORD_LTO, arguments->lto);
		if (evidence)
			field_write(record, RECORD_EVIDENCE, evidence);
	}
	fclose(record);

	// One write, so that parallel compiles do not mix their records.
	const char *path = format("%s/" SESSION_JOURNAL, session->directory);
	int journal = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (journal < 0 || write(journal, records, size) != (ssize_t)size)
		die("cannot write %s", path);
	close(journal);
	free(records);
}

List record_link_request(const Session *session, const Plan *plan, const Arguments *arguments, const List *given,
			 const List *argv)
{
	int fd = memfd_create("link", 0);
	FILE *record = fdopen(fd, "w");
	if (!record)
		die("cannot describe the link");
	field_write(record, RECORD_KIND, KIND_LINK);
	field_write(record, RECORD_TOOLCHAIN, plan->toolchain);
	field_write(record, RECORD_DIRECTORY, session->cwd);
	field_write(record, RECORD_OUTPUT, path_absolute(session, output_for(arguments, "")));
	field_write_all(record, RECORD_USER_ARGUMENT, given);
	field_write_all(record, RECORD_ARGUMENT, argv);
	if (arguments->strips) {
		List unstripped = arguments_without_strip(argv);
		field_write_all(record, RECORD_UNSTRIPPED_ARGUMENT, &unstripped);
	}
	field_write_all(record, RECORD_TARGET_FLAG, &arguments->target_flags);
	field_write_all(record, RECORD_LINKER_FLAG, &arguments->linker_flags);
	Arguments added = arguments_parse(&plan->link_flags);
	field_write_all(record, RECORD_LINKER_FLAG, &added.linker_flags);
	write_flag(record, RECORD_OWN_MAP, arguments->own_map);
	write_flag(record, RECORD_LTO_INPUT,
		   plan->rustc_did_lto || (arguments->sources.count > 0 && (arguments->lto || added.lto)));
	field_write_all(record, RECORD_RUSTC, &plan->rustc);
	List inputs = arguments_link_inputs(arguments);
	write_paths(record, session, RECORD_INPUT, &inputs);
	fflush(record);

	List request = { 0 };
	const char *const words[] = { session->rehone, INTERNAL_LINK, session->directory, format("/dev/fd/%d", fd) };
	for (size_t i = 0; i < COUNT_OF(words); i++)
		list_add(&request, words[i]);
	return request;
}
