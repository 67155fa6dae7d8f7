// What target.c and runs.c share.
#pragma once

#include "target/mirror.h"
#include "target/steady.h"

struct Target {
	char *name;
	char *agent;
	Adb *adb;
	AgentLink *link;
	Mirror *mirror; // NULL for this machine.
	Steady *steady;
	Strings *facts;
	GPtrArray *jobs;
	guint described; // The jobs that the agent knows.
	GArray *batch; // The numbers of those that are running.
	Strings *outputs;
	guint64 busy_ns;
	Strings *notices;
	Strings *still_cached;
};
