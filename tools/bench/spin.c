// spin steps N: a fixed amount of work.
// spin ms MEAN PERCENT: busy for a time that is normally distributed, with that standard deviation.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

static double now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double uniform(void)
{
	uint32_t bits = 0;
	if (getrandom(&bits, sizeof bits, 0) != sizeof bits)
		abort();
	return (bits + 0.5) / 4294967296.0;
}

int main(int argc, char **argv)
{
	if (argc == 3 && strcmp(argv[1], "steps") == 0) {
		for (volatile long steps = strtol(argv[2], NULL, 10); steps > 0; steps--)
			continue;
		return 0;
	}
	if (argc != 4)
		return 2;
	double normal = sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
	double end = now_ms() + strtod(argv[2], NULL) * (1 + normal * strtod(argv[3], NULL) / 100);
	while (now_ms() < end)
		continue;
	return 0;
}
