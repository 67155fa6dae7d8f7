#include "base/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t caught;

static void remember(int number)
{
	caught = number;
}

static void ignore(int number G_GNUC_UNUSED)
{
}

void interrupt_catch(int number)
{
	sigaction(number, &(struct sigaction){ .sa_handler = remember }, NULL);
}

int interrupt_take(void)
{
	return __atomic_exchange_n(&caught, 0, __ATOMIC_SEQ_CST);
}

void interrupt_install(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
		struct sigaction action;
		sigaction(numbers[i], NULL, &action);
		// Under nohup, a hang-up must stay harmless.
		if (numbers[i] != SIGHUP || action.sa_handler != SIG_IGN)
			interrupt_catch(numbers[i]);
	}
	// A handler, unlike SIG_IGN, is not inherited by the programs that we start.
	sigaction(SIGPIPE, &(struct sigaction){ .sa_handler = ignore }, NULL);
}

bool interrupt_check(GError **error)
{
	return !caught || fail(error, REHONE_ERROR_INTERRUPTED, "interrupted");
}

void interrupt_reraise(void)
{
	if (caught) {
		signal(caught, SIG_DFL);
		raise(caught);
	}
}
