// An Android app as a workload: installed, warmed up, started with `am start -W` and stopped.
#pragma once

#include "target/target.h"

// As the user gives them. A text that was not given is NULL, and a number 0.
typedef struct {
	char *package;
	char *activity;
	char **urls;
	char *flags;
	char *flags_file;
	char **forwards; // PORT, or DEVICE-PORT:HOST-PORT.
	char *wait;
	int swipes;
} App;

bool app_check(const App *app, GError **error);

typedef enum {
	APP_TIMED, // It is stopped once it has drawn its first frame.
	APP_EVICTED, // The same, with its files taken out of the page cache first.
	APP_EXERCISED, // It runs for its `wait`, and gets its swipes.
} AppRun;

// Sets the device up for @app, the first time, and returns a job that runs it. Its Run has the time that `am` reports,
// and the app's own figures. @apk is a file of ours, which is installed unless it is the last that was; or NULL.
Job *app_job(Target *target, const App *app, const char *apk, AppRun how, const char *what, GError **error);
// Has @job empty the device's @directory before the start, and bring what is there afterwards to our @path.
void app_collect(const Target *target, Job *job, const char *directory, const char *path);
// A directory that the installed app may write to.
char *app_cache_directory(Target *target, const App *app, GError **error);
