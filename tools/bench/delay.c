// delay MILLISECONDS: copies its input to its output, each block that much later, as a long link does.
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
	BLOCKS = 1024,
};

static struct {
	long due_ms;
	ssize_t size;
	char bytes[65536];
} queue[BLOCKS];

static long now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(int argc, char **argv)
{
	long delay_ms = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	int input = STDIN_FILENO;
	for (size_t head = 0, tail = 0; input >= 0 || head < tail;) {
		long wait_ms = head < tail ? queue[head % BLOCKS].due_ms - now_ms() : -1;
		if (head < tail && wait_ms <= 0) {
			if (write(STDOUT_FILENO, queue[head % BLOCKS].bytes, (size_t)queue[head % BLOCKS].size) < 0)
				return 1;
			head++;
		} else if (poll(&(struct pollfd){ tail - head < BLOCKS ? input : -1, POLLIN, 0 }, 1, (int)wait_ms) >
			   0) {
			queue[tail % BLOCKS].size = read(input, queue[tail % BLOCKS].bytes, sizeof queue->bytes);
			queue[tail % BLOCKS].due_ms = now_ms() + delay_ms;
			if (queue[tail % BLOCKS].size > 0)
				tail++;
			else
				input = -1;
		}
	}
	return 0;
}
